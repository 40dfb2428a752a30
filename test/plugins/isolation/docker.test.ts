import { chmodSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { Unavailable } from "forge-agent";
import { expect, test } from "vitest";
import { openForge } from "#internal";
import isolation from "../../../dist/plugins/isolation/index.js";
import workspace from "../../../dist/plugins/workspace/index.js";
import { BARE_IMAGE, HOST_PROGRAMS, ownEngine } from "../../support/docker.ts";
import { Project, tempFolder, until } from "../../support/project.ts";
import { adds, tinyProject } from "../../support/tiny.ts";
import { testSandboxRules } from "./rules.ts";

const engine = ownEngine();
Object.assign(process.env, engine.env, { HOME: tempFolder("home") });
const CONFIG = { isolation: "docker", worker_image: BARE_IMAGE, project: { sandbox: { read: HOST_PROGRAMS } } };
const containers = () => engine.docker.listContainers({ all: true });

async function inSite(work) {
  const project = new Project({ "code.txt": "code\n" }).write({ ".env": "decoy-secret" });
  const session = await openForge({ cwd: project.root, builtins: [workspace, ...isolation], overrides: CONFIG });
  const request = { purpose: "test", commit: project.git("rev-parse", "HEAD"), signal: new AbortController().signal };
  const root = await session.forge
    .withSite(request, async (site) => {
      await work(site, project);
      return site.root;
    })
    .finally(() => session.close());
  expect(statSync(root).uid).toBe(process.getuid());
  await until(async () => (await containers()).length === 0);
}

engine.test("a command runs hardened, and as it would outside", () =>
  inSite(async (site, project) => {
    chmodSync(project.root, 0o755);
    const look = `id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status; touch /x; cat "${project.root}/.env"; touch "${project.root}/.git/objects/x"
      git log --format=%s; cat > out.txt; exit 7`;
    const { exitCode, stdout, stderr } = await site.run(look, { input: "é" });
    expect([exitCode, stdout]).toEqual([7, "65534\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\nStart\n"]);
    expect(stderr.match(/Read-only file system/g)).toHaveLength(1);
    expect(stderr).toMatch(/objects\/x.*No such file/);
    expect(project.git("show", `${await site.snapshot()}:out.txt`)).toBe("é");
    expect(await site.run("sleep 1000", { seconds: 0.2 })).toMatchObject({ exitCode: null, timedOut: true });
  }),
);

engine.test("a server lingers on a private loopback, under limits, and is stopped by its pid", () =>
  inSite(async (site) => {
    const options = { sandbox: { network: false }, lingerUntil: site.closed };
    await site.run(`python3 -m http.server -b 127.0.0.1 $PORT & echo $! > pid`, options);
    const answer = async () =>
      (await site.run("curl -s 127.0.0.1:$PORT/code.txt", { sandbox: { network: false } })).stdout;
    await until(async () => (await answer()) === "code\n");
    await expect(fetch(`http://127.0.0.1:${site.env.PORT}`)).rejects.toThrow();
    for (const { Id } of await containers())
      expect((await engine.docker.getContainer(Id).inspect()).HostConfig).toMatchObject({
        Memory: 4096 * 2 ** 20,
        PidsLimit: 2048,
        NanoCpus: Math.min(2, (await engine.docker.info()).NCPU) * 1e9,
      });
    expect((await site.run("kill $(cat pid)", options)).exitCode).toBe(0);
    expect(await answer()).toBe("");
  }),
);

testSandboxRules(engine.test, CONFIG);

engine.test("a container that can't start is the machine's fault, never a result", () =>
  inSite(async (site) => {
    const clash = { sandbox: { readable: ["/proc/self/status"] } };
    await expect(site.run("true", clash)).rejects.toThrow(Unavailable);
  }),
);

engine.test("an epic lands from containers, and those of a dead Forge are cleared away", async () => {
  const Labels = { "forge.sandbox.owner": `${2 ** 22 + 1}@${hostname()}` };
  await engine.docker.createContainer({ Image: BARE_IMAGE, Cmd: ["true"], Labels });
  const project = tinyProject({ worker: `${adds("it")}; echo "$(id -u) [$OPENROUTER_API_KEY]" > who`, config: CONFIG });
  const { outcome } = await project.run([], { env: { OPENROUTER_API_KEY: "decoy-secret" } });
  expect(outcome.kind, outcome.message).toBe("done");
  expect(project.read("who")).toBe("65534 []\n");
  expect(await containers()).toEqual([]);
});

engine.test("no container outlives Forge, even after kill -9", async () => {
  const { child } = tinyProject({ worker: "sleep 12345", config: CONFIG }).start(["run", "--once"]);
  const tops = async () =>
    Promise.allSettled((await containers()).map(({ Id }) => engine.docker.getContainer(Id).top()));
  await until(async () => JSON.stringify(await tops()).includes("sleep 12345"));
  child.kill("SIGKILL");
  await until(async () => (await containers()).length === 0);
});

engine.test("a missing image names the command that builds it", async () => {
  const project = tinyProject({ config: { worker_runtime: "docker", isolation: "auto" } });
  const refused = await project.forge(["run", "--once"]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("forge image build")]);
  project.write({ "my.Dockerfile": `FROM ${BARE_IMAGE}\nLABEL made=here\n` });
  expect((await project.forge(["image", "build", "--file", "my.Dockerfile"])).code).toBe(0);
  expect((await engine.docker.getImage("forge-worker").inspect()).Config.Labels).toEqual({ made: "here" });
});

test("with no engine, it stops and says what to do", async () => {
  const env = { DOCKER_HOST: `unix://${join(tempFolder(), "none.sock")}` };
  const { code, stderr } = await tinyProject({ config: CONFIG }).forge(["run", "--once"], { env });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/No Docker engine answers.*DOCKER_HOST/)]);
});
