import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { openForge, type Session } from "#internal";
import isolation from "../../../dist/plugins/isolation/index.js";
import workspace from "../../../dist/plugins/workspace/index.js";
import { hasTool, Project, ROOT, tempFolder, testWith, until } from "../../support/project.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const sandboxed = testWith("bwrap");
const DECOY = "decoy-secret";
const KEY = `-----BEGIN PRIVATE KEY-----\n${DECOY}\n`;
const CREDENTIALS = [
  ".aws/credentials",
  ".ssh/id_ed25519",
  ".kube/config",
  ".docker/config.json",
  ".gnupg/key",
  ".netrc",
].concat([".bashrc", "keys/deploy.pem", ".cargo/credentials.toml", ".codex/auth.json", "other-project/.env"]);

const home = tempFolder("home é");
function put(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}
for (const path of CREDENTIALS) put(join(home, path), KEY);
put(join(home, ".pyenv/version"), "pyenv\n");
put(join(home, "opt/tool/bin/decoy-tool"), '#!/bin/sh\ncat "$(dirname "$0")/../lib/text"\n');
put(join(home, "opt/tool/lib/text"), "tool\n");
put(join(home, "elsewhere/nvm/alias"), "nvm\n");
symlinkSync(join(home, "elsewhere/nvm"), join(home, ".nvm"));
put(
  join(home, ".codex/packages/releases/1/bin/linked-tool"),
  '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../text"\n',
);
put(join(home, ".codex/packages/releases/1/text"), "linked\n");
symlinkSync(join(home, ".codex/packages/releases/1"), join(home, ".codex/packages/current"));
symlinkSync(join(home, ".codex/packages/current/bin/linked-tool"), join(home, "opt/tool/bin/linked-tool"));
Object.assign(process.env, { HOME: home, PATH: `${process.env.PATH}:${home}/opt/tool/bin` });

const uniqueSleep = () => `sleep 9${Math.random().toString().slice(2, 9)}`;
const isRunning = (command) => execFileSync("ps", ["-eo", "args"], { encoding: "utf8" }).split("\n").includes(command);
const SERVE = `node -e 'require("http").createServer((_, r) => r.end("served")).listen(process.env.PORT, "127.0.0.1")'`;
const get = (options) =>
  `node -e 'require("http").get(${JSON.stringify(options)}, (r) => r.pipe(process.stdout)).on("error", (e) => console.log(e.code))'`;

describe("isolation os", () => {
  let project: Project;
  let session: Session;
  const inSite = (work, where = { purpose: "test", commit: project.git("rev-parse", "HEAD") }) =>
    session.forge.withSite({ ...where, isolation: "os", signal: new AbortController().signal }, work);
  const said = (command, options) => inSite(async (site) => (await site.run(command, options)).output);

  beforeAll(async () => {
    if (!hasTool("bwrap")) return;
    project = new Project({ "code.txt": "code\n", ".gitignore": ".env\n*.key\nsecrets/\n" });
    project.write({ "secrets/id_rsa": KEY, "secrets/prod/app.pem": KEY });
    project.write({ ".env": KEY, "api/.env": KEY, "api/tls/server.key": KEY, "ca.pem": "public", ".forge/x": KEY });
    session = await openForge({ cwd: project.root, builtins: [workspace, ...isolation] });
  });
  afterAll(() => session?.close());

  sandboxed("credentials and private keys can't be read, not even through a link", async () => {
    const files = CREDENTIALS.map((path) => join(home, path)).concat(
      [".env", "api/.env", "api/tls/server.key", "secrets/id_rsa", "secrets/prod/app.pem", ".forge/x"].map((path) =>
        join(project.root, path),
      ),
    );
    const read = ["sh", "-c", 'for f; do cat "$f"; ln -sf "$f" link; cat link; done; cat code.txt', "sh", ...files];
    const output = await said(read);
    expect(output).not.toContain(DECOY);
    expect(output).toMatch(/code\n$/);
    expect(await said(read, { sandbox: { readable: [join(home, ".aws")] } })).toContain(DECOY);
  });

  sandboxed("a certificate that a variable names is readable, and the folder around it is not", async () => {
    put(join(home, "Documents/company.pem"), "certificate\n");
    put(join(home, "Documents/taxes.txt"), DECOY);
    const env = { NODE_EXTRA_CA_CERTS: join(home, "Documents/company.pem") };
    expect(await said(`cat "${home}"/Documents/*`, { env })).toBe("certificate\n");
  });

  sandboxed("a link in the worktree doesn't widen the next command's sandbox", () =>
    inSite(async (site) => {
      await site.run(["ln", "-s", join(home, "keys"), "bin"]);
      const link = join(site.root, "bin");
      const options = { env: { PATH: `${link}:${site.env.PATH}` }, sandbox: { writable: [link] } };
      expect((await site.run("cat bin/deploy.pem", options)).output).toContain("No such file");
    }),
  );

  sandboxed("tools under the home folder, git's history and Forge's own files stay readable", async () => {
    const files = `&& test -r "${ROOT}/dist/kernel/index.js"`;
    expect(await said(`decoy-tool && cat ~/.pyenv/version ~/.nvm/alias ${files} && git log --format=%s`)).toBe(
      "tool\npyenv\nnvm\nStart\n",
    );
  });

  sandboxed("a program is found through every link that its installer made", async () => {
    expect(await said("linked-tool")).toBe("linked\n");
  });

  sandboxed("only the worktree, the temp folder and caches are written, and a cache need not exist yet", () =>
    inSite(async (site) => {
      const cache = join(home, ".cache/new/cache");
      const allowed = [site.root, site.temp, site.cache, cache];
      const refused = [home, join(home, ".pyenv"), project.root, tempFolder(), dirname(site.root)];
      const touch = ["sh", "-c", 'for f; do touch "$f/written"; done', "sh", ...allowed, ...refused];
      await site.run(touch, { sandbox: { writable: [cache] } });
      expect([...allowed, ...refused].filter((folder) => existsSync(join(folder, "written")))).toEqual(allowed);
    }),
  );

  sandboxed("/tmp is the site's own, from one command to the next", () =>
    inSite(async (site) => {
      const file = `/tmp/${randomUUID()}`;
      await site.run(`echo kept > ${file}`);
      expect((await site.run(`cat ${file}`)).output).toBe("kept\n");
      expect(existsSync(file)).toBe(false);
    }),
  );

  sandboxed("refs, hooks, config and .forge/ are out of reach, also for a command in the checkout itself", async () => {
    const state = () => [project.git("for-each-ref"), project.read(".git/config"), project.has(".git/hooks/pre-push")];
    const before = state();
    const meddle = `cd "${project.root}"; git branch moved; git config a.b c; touch .git/hooks/pre-push; echo > .forge/x; touch edited`;
    await said(meddle);
    expect(project.has("edited")).toBe(false);
    await inSite((site) => site.run(meddle), { root: project.root });
    expect(project.has("edited")).toBe(true);
    expect(state()).toEqual(before);
    expect(project.read(".forge/x")).toBe(KEY);
  });

  sandboxed("the machine's loopback is reachable only with the whole network; its sockets never are", async () => {
    const socketPath = join(tempFolder(), "s");
    const servers = [{ port: 0, host: "127.0.0.1" }, { path: socketPath }].map((address) =>
      createServer((_, response) => response.end("served")).listen(address),
    );
    await Promise.all(servers.map((server) => once(server, "listening")));
    const fetchIt = get({ host: "127.0.0.1", port: servers[0].address().port });
    expect(await said(fetchIt, { sandbox: { network: true } })).toBe("served");
    expect(await said(fetchIt)).toBe("ECONNREFUSED\n");
    expect(await said(fetchIt, { sandbox: { network: false } })).toBe("ECONNREFUSED\n");
    expect(await said(get({ socketPath }))).toBe("ENOENT\n");
    for (const server of servers) server.close();
  });

  for (const network of [true, false, "allowlist"])
    sandboxed(`a server lingers, is reached by the next command, and is stopped by its pid (network: ${network})`, () =>
      inSite(async (site) => {
        const options = { sandbox: { network }, lingerUntil: site.closed };
        const fetchIt = get({ host: "127.0.0.1", port: site.env.PORT });
        const answer = async () => (await site.run(fetchIt, { sandbox: { network } })).output;
        await site.run(`${SERVE} & echo $! > pid`, options);
        await until(async () => (await answer()) === "served");
        expect(await site.run("kill $(cat pid)", options)).toMatchObject({ exitCode: 0, output: "" });
        await until(async () => (await answer()) === "ECONNREFUSED\n");
      }),
    );

  sandboxed("a daemon ends with its command, its time-out or its site", async () => {
    const [plain, late, lingering] = [uniqueSleep(), uniqueSleep(), uniqueSleep()];
    await inSite(async (site) => {
      await site.run(`setsid ${lingering} &`, { lingerUntil: site.closed });
      await site.run(`setsid ${plain} & sleep 0.1`);
      expect((await site.run(`setsid ${late} & wait`, { seconds: 0.3 })).timedOut).toBe(true);
      await until(() => isRunning(lingering) && !isRunning(plain) && !isRunning(late));
    });
    await until(() => !isRunning(lingering));
  });

  sandboxed("input, output and exit codes are as without a sandbox", () =>
    inSite(async (site) => {
      expect(await site.run("cat; echo e >&2; exit 7", { input: "é" })).toMatchObject({
        exitCode: 7,
        stdout: "é",
        stderr: "e\n",
      });
      expect((await site.run("read answer")).exitCode).toBe(1);
      expect((await site.run(["no-such-program"])).exitCode).toBe(127);
      expect((await site.run("yes | head -c 300000", { outputLimit: 100 })).stdout).toContain("left out");
      put(join(site.root, "bin/bwrap"), "#!/bin/sh\necho impostor\n");
      expect((await site.run("echo real", { env: { PATH: join(site.root, "bin") } })).output).toBe("real\n");
    }),
  );
});

describe("forge run with isolation auto", () => {
  sandboxed("a worker script in a temp folder lands, and finds no key in any process", async () => {
    const script = join(tempFolder("my scripts"), "worker.sh");
    put(
      script,
      `${adds("it")}; cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -e FORGE_EPIC -e decoy-secret | sort -u > seen`,
    );
    put(`${script}.pem`, KEY);
    const services = { up: `${uniqueSleep()} & echo $! > $TMPDIR/pid`, ready: "kill -0 $(cat $TMPDIR/pid)" };
    const project = tinyProject({
      worker: `sh "${script}"; cat "${script}.pem" ~/keys/deploy.pem ~/.bashrc >> seen; true`,
      config: { isolation: "auto", project: { services } },
    });
    const { outcome, of } = await project.run([], { env: { OPENROUTER_API_KEY: DECOY } });
    expect(outcome.kind, outcome.message).toBe("done");
    expect(of("run_started")[0].isolation).toBe("os");
    expect(project.read("seen")).toBe("FORGE_EPIC=E1\n");
  });

  sandboxed("nothing outlives Forge, even after kill -9", async () => {
    const [service, worker] = [uniqueSleep(), uniqueSleep()];
    const config = { isolation: "auto", project: { services: { up: `setsid ${service} &` } } };
    const { child } = tinyProject({ worker: `setsid ${worker} & wait`, config }).start(["run", "--once"]);
    await until(() => isRunning(service) && isRunning(worker));
    child.kill("SIGKILL");
    await until(() => !isRunning(service) && !isRunning(worker));
  });

  testWith("linux")("with no sandbox, the watchdog ends a daemon after kill -9", async () => {
    const daemon = uniqueSleep();
    const project = tinyProject({ worker: `setsid ${daemon} & wait`, config: { isolation: "none" } });
    const { child } = project.start(["run", "--once"]);
    await until(() => isRunning(daemon));
    child.kill("SIGKILL");
    await until(() => !isRunning(daemon));
    expect(isRunning(daemon)).toBe(false);
  });

  testWith("linux")("where the sandbox doesn't work, it stops and says what to do", async () => {
    const broken = tempFolder();
    put(join(broken, "bwrap"), "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n");
    const project = tinyProject({ config: { isolation: "auto" } });
    const { code, stderr } = await project.forge(["run", "--once"], { env: { PATH: `${broken}:${process.env.PATH}` } });
    expect(code).toBe(2);
    expect(stderr).toMatch(/No permissions.*Install bubblewrap.*isolation: none/s);
  });
});
