import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detectApp } from "../../../dist/plugins/serving/preview/detect-app.js";
import { hasTool, Project, tempFolder, testWith, until } from "../../support/project.ts";

const isolation = hasTool("bwrap") ? "os" : "none";
const projectWith = (files, preview = {}, more = {}) =>
  new Project({ ...files, "studio/config.yaml": { isolation, preview, ...more } });

/** It binds every address, as most apps do, and is slow to come up. */
const APP = `const server = require("http").createServer((request, response) =>
  response.end(JSON.stringify([process.env.PORT, process.env.OPENROUTER_API_KEY, request.headers.authorization])));
server.on("upgrade", (_, socket) => socket.end("HTTP/1.1 101 Switching Protocols\\r\\nUpgrade: websocket\\r\\nConnection: Upgrade\\r\\n\\r\\nhello"));
setTimeout(() => server.listen(process.env.PORT), 300);`;

async function started(project, args = [], env = {}) {
  const running = project.start(["preview", "--json", ...args], { env });
  await until(() => running.seen.stdout.endsWith("\n") || running.child.exitCode !== null);
  const stop = () => running.child.kill("SIGINT") && running.ended;
  return { ...JSON.parse(running.seen.stdout || JSON.stringify(running.seen)), stop };
}

testWith("bwrap")("an app is reached only through 127.0.0.1, and through a tunnel only with the password", async () => {
  const told = join(tempFolder(), "port");
  const tunnel = `echo $PORT > "${told}.new"; mv "${told}.new" "${told}"; sleep 1000`;
  const project = projectWith({ Procfile: "web: node app.cjs\r\n", "app.cjs": APP }, { tunnel });
  const { url, password, warning, stop } = await started(project, ["--share"], { OPENROUTER_API_KEY: "decoy-secret" });
  const [appPort, key] = await (await fetch(url)).json();
  expect([key, warning]).toEqual([null, undefined]);
  await expect(fetch(`http://127.0.0.1:${appPort}/`)).rejects.toThrow();
  await expect(fetch(url.replace("127.0.0.1", "127.0.0.2"))).rejects.toThrow();

  await until(() => existsSync(told));
  const shared = `http://127.0.0.1:${readFileSync(told, "utf8").trim()}/`;
  const as = (secret) => ({ authorization: `Basic ${btoa(`guest:${secret}`)}` });
  for (const headers of [{}, as(""), as("wrong")]) expect((await fetch(shared, { headers })).status).toBe(401);
  expect(await (await fetch(shared, { headers: as(password) })).json()).toEqual([appPort, null, null]);
  const upgrade = (headers) =>
    request(shared, { headers: { ...headers, connection: "upgrade", upgrade: "websocket" } }).end();
  expect((await once(upgrade({}), "response"))[0].statusCode).toBe(401);
  const [, socket, head] = await once(upgrade(as(password)), "upgrade");
  expect(`${head}${(await socket.toArray()).join("")}`).toBe("hello");

  await stop();
  await expect(fetch(url)).rejects.toThrow();
});

test("pages are served as an epic left them, or as the files stand, and dotfiles never", async () => {
  const project = projectWith({ "index.html": "main", ".secret": "decoy" });
  project.git("checkout", "-qb", "forge/E1");
  project.commit({ "index.html": "épic" });
  project.git("checkout", "-q", "main");
  project.write({ "index.html": "unsaved" });
  for (const [args, page] of [
    [["E1"], "épic"],
    [[], "unsaved"],
  ]) {
    const { url, stop } = await started(project, args);
    expect(await (await fetch(url)).text()).toBe(page);
    for (const path of [".secret", ".git/HEAD", "..%2findex", "%"]) expect((await fetch(url + path)).status).toBe(404);
    await stop();
  }
});

test.each([
  ["echo No database; exit 3", /exited with 3.*No database/s],
  [
    `node -e 'require("net").createServer((s) => s.end()).listen(process.env.PORT, "127.0.0.1")'`,
    /did not answer HTTP/,
  ],
])("an app that doesn't answer is no preview: %s", async (command, message) => {
  const { code, stdout } = await projectWith({}, { command, ready_seconds: command.includes("exit") ? 60 : 1 }).forge([
    "preview",
  ]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(message)]);
});

test.each([
  [[], "preview.command"],
  [["--share"], "preview.tunnel"],
  [["E9"], "E9 has no branch"],
])("preview %j says what is missing", async (args, message) => {
  const { code, stderr } = await projectWith({}).forge(["preview", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.each([
  [
    { "package.json": '{"scripts":{"dev":"tsc && vite"}}', "index.html": "" },
    'npm run dev -- --host "$HOST" --port "$PORT" --strictPort',
  ],
  [{ "package.json": '{"scripts":{"start":"node ."}}' }, "npm run start"],
  [{ "package.json": "{broken", "public/index.html": "" }, 'node "$FORGE_STATIC_SERVER" public'],
  [{ "manage.py": "" }, 'python3 manage.py runserver "$HOST:$PORT"'],
  [
    { "requirements.txt": "FastAPI", "app/main.py": "" },
    'python3 -m uvicorn app.main:app --host "$HOST" --port "$PORT"',
  ],
  [{ "manage.py": "", "package.json": '{"scripts":{"start":"node ."}}' }, "npm run start"],
  [{ "main.go": "" }, "go run ."],
  [{ "pom.xml": "<project/>" }, undefined],
])("the stack of %j", async (files, command) => {
  expect((await detectApp((path) => files[path.replace("./", "")]))?.command).toBe(command);
});
