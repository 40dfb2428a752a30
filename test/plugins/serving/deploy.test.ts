import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseDomain, writeSite } from "../../../plugins/serving/deploy/nginx.ts";
import { importImage, ownEngine } from "../../support/docker.ts";
import { BIN, tempFolder } from "../../support/project.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const engine = ownEngine({ bridge: true, needs: ["gcc", "curl"] });

/** Answers with the file `reply`, and exits where there is none. */
const SERVER = `#include <netinet/in.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  char reply[999], request[9999];
  int size = read(open("/reply", O_RDONLY), reply, sizeof reply), server = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {AF_INET, htons(atoi(getenv("PORT")))};
  if (size <= 0 || bind(server, (void *)&address, sizeof address) || listen(server, 9)) return puts("No reply"), 3;
  for (int client; (client = accept(server, 0, 0)) >= 0; close(client))
    if (read(client, request, sizeof request) > 0) write(client, reply, size);
}`;
const reply = (status, text) => ({ reply: `HTTP/1.0 ${status} -\r\n\r\n${text}` });

engine.test("a proven commit is deployed hardened, and only a proven, healthy one replaces it", async () => {
  await importImage(engine.docker, "server", (root) =>
    execFileSync("gcc", ["-static", "-xc", "-o", join(root, "server"), "-"], { input: SERVER }),
  );
  const files = { Dockerfile: 'FROM server\nCOPY reply /reply\nCMD ["/server"]\n', ...reply(200, "one") };
  const project = tinyProject({ worker: adds("it"), files });
  const inEngine = (...command) => {
    const [program, ...args] = [...engine.enter, ...command];
    return spawnSync(program, args, { cwd: project.root, encoding: "utf8", env: { ...process.env, ...engine.env } });
  };
  const deploy = (...args) => {
    const { status, stdout, stderr } = inEngine(process.execPath, BIN, "deploy", "--json", ...args);
    return { status, stderr, ...JSON.parse(stdout || "{}") };
  };
  const containers = () => engine.docker.listContainers({ all: true });

  expect((await project.run()).outcome.kind).toBe("done");
  project.write(reply(200, "uncommitted"));
  const first = deploy("--domain", "app.example.com");
  expect(first).toMatchObject({ status: 0, stderr: "", commit: project.git("rev-parse", "HEAD") });
  const served = () => inEngine("curl", "-s", first.url).stdout;
  expect(served()).toBe("one");
  expect(readFileSync(first.site, "utf8")).toContain(`proxy_pass ${first.url.slice(0, -1)};`);
  const [{ Id, Ports }] = await containers();
  expect(Ports).toMatchObject([{ IP: "127.0.0.1" }]);
  expect(await engine.docker.getContainer(Id).inspect()).toMatchObject({
    Config: { User: "65534:65534" },
    HostConfig: { ReadonlyRootfs: true, CapDrop: ["ALL"], SecurityOpt: ["no-new-privileges"], PidsLimit: 2048 },
  });

  const config = project.read("studio/config.yaml");
  for (const [change, error, seconds = 60] of [
    [{ reply: "" }, /not healthy: it exited with 3.*No reply/s],
    [reply(500, "ill"), /not healthy/, 3],
    [{ ...reply(200, "unproven"), "greeting.txt": "bye\n" }, /not proven: its verdict is fail/],
  ]) {
    project.commit(change);
    project.write({ "studio/config.yaml": `${config}deploy: {ready_seconds: ${seconds}}\n` });
    expect(deploy()).toMatchObject({ status: 1, error: expect.stringMatching(error) });
    project.write({ "studio/config.yaml": config });
    expect([served(), (await containers()).map((one) => one.Id)]).toEqual(["one", [Id]]);
  }

  project.commit({ ...reply(200, "two"), "greeting.txt": "hello\n" });
  expect(deploy()).toMatchObject({ status: 0, url: first.url });
  expect([served(), (await containers()).length]).toEqual(["two", 1]);
  expect([deploy("--stop").removed, await containers()]).toEqual([1, []]);
});

test.each([
  ["App.Example.com", "app.example.com"],
  ["bücher.example", "xn--bcher-kva.example"],
])("%s is a domain", (given, domain) => expect(parseDomain(given)).toBe(domain));

test.each([
  "",
  "localhost",
  "a.com; include /x",
  "a.com\n",
  "a..com",
  "-a.com",
  "*.a.com",
  "a.com/x",
  "$host.com",
  "10.0.0.1",
  `${"a".repeat(64)}.com`,
])("%j is no domain", (given) => expect(() => parseDomain(given)).toThrow("not a domain name"));

test("an nginx site asks for a password, and a file that is there stays", async () => {
  const folder = tempFolder();
  const site = { domain: "a.example", file: join(folder, "a.conf"), isPublic: false };
  const { password } = await writeSite(site, 3000);
  expect(readFileSync(site.file, "utf8")).toContain(`auth_basic_user_file "${folder}/.a.conf.htpasswd";`);
  const stored = Buffer.from(
    readFileSync(join(folder, ".a.conf.htpasswd"), "utf8").replace("forge:{SSHA}", ""),
    "base64",
  );
  expect(createHash("sha1").update(password).update(stored.subarray(20)).digest()).toEqual(stored.subarray(0, 20));
  writeFileSync(site.file, "mine");
  expect([await writeSite(site, 3000), readFileSync(site.file, "utf8")]).toEqual([{ differs: true }, "mine"]);
});
