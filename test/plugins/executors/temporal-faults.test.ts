import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runProcess } from "forge-agent";
import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { isAlive, ROOT, SLOW, tempFolder, testWith, until } from "../../support/project.ts";
import { APPROVE } from "../../support/team.ts";
import { startTemporal, tlsFront } from "../../support/temporal.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

/** Each starts a server, machines and engines. */
const heavy = (...tools) => testWith(SLOW, "temporal", ...tools);

/** A worker that notes its process, and waits to be let go. */
function gate() {
  const folder = tempFolder();
  const pids = () => (existsSync(`${folder}/pids`) ? readFileSync(`${folder}/pids`, "utf8").trim().split("\n") : []);
  return {
    worker: `echo $$ >> ${folder}/pids; until [ -e ${folder}/go ]; do sleep 0.2; done; ${adds("E1")}`,
    pids,
    reached: (times = 1) => until(() => pids().length >= times, "the worker"),
    open: () => writeFileSync(`${folder}/go`, ""),
  };
}

test("without Temporal's SDK, the engine and the worker say what to install", async () => {
  const bare = tempFolder();
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(bare, name), { recursive: true });
  mkdirSync(join(bare, "node_modules"));
  for (const name of readdirSync(join(ROOT, "node_modules")).filter((other) => other !== "@temporalio"))
    symlinkSync(join(ROOT, "node_modules", name), join(bare, "node_modules", name));
  symlinkSync(join(ROOT, "studio"), join(bare, "studio"));
  const { root: cwd } = tinyProject({ config: { executor: { temporal: { address: "127.0.0.1:1" } } } });
  for (const args of [["run"], ["worker", "--temporal", "127.0.0.1:1", "--toolchains", "custom"]])
    expect(await runProcess([process.execPath, join(bare, "dist/studio/cli/bin.js"), ...args], { cwd })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("npm install @temporalio/client"),
    });
});

heavy("openssl")("behind TLS, an engine with an API key and a machine with a certificate land an epic", async () => {
  const temporal = await startTemporal();
  const { address, file } = await tlsFront(temporal.address, "the-api-key");
  const trusting = { TEMPORAL_TLS_SERVER_CA_CERT_PATH: file("ca.pem") };
  const args = ["--temporal", address, "--toolchains", "custom"];
  const keyed = { ...trusting, TEMPORAL_API_KEY: "the-api-key" };
  for (const [env, more, message] of [
    [{}, [], /without TLS/],
    [{}, ["--tls"], /with TLS.*UnknownIssuer/],
    [{ ...trusting, TEMPORAL_API_KEY: "another-key" }, [], /Wrong key.*TEMPORAL_API_KEY/],
    [{ ...keyed, TEMPORAL_TLS_SERVER_NAME: "another.test" }, [], /NotValidForName/],
    [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: file("absent.pem") }, [], /CA_CERT_PATH names no file/],
    [keyed, ["--namespace", "absent"], /refuses the namespace "absent"/],
  ]) {
    const { code, stderr } = await (await temporal.machine({ args: [...args, ...more], env })).ended;
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/another-key|the-api-key/);
  }
  const certificate = {
    TEMPORAL_TLS_CLIENT_CERT_PATH: file("client.pem"),
    TEMPORAL_TLS_CLIENT_KEY_PATH: file("client.key"),
  };
  await temporal.machine({ args, env: { ...trusting, ...certificate } });
  const project = temporal.project({ temporal: { address } });
  // A certificate that the system trusts needs no setting.
  const env = { SSL_CERT_FILE: file("ca.pem"), TEMPORAL_API_KEY: "the-api-key" };
  expect((await project.run([], { env })).outcome.kind).toBe("done");
  expect(temporal.histories()).not.toContain("the-api-key");
});

heavy()(
  "Ctrl-C ends the attempt on its machine; a killed engine, and a restarted server, go on with theirs",
  async () => {
    const temporal = await startTemporal({ durable: true });
    const { worker, pids, reached, open } = gate();
    const project = temporal.project({ worker, temporal: { heartbeat_seconds: 600 } });
    await temporal.machine();
    const first = project.start(["run", "--once"]);
    await reached();
    first.child.kill("SIGINT");
    await first.ended;
    await until(() => !isAlive(pids()[0]), "the worker to end");
    expect(project.git("ls-remote", "origin")).toBe("");
    await expect
      .poll(temporal.workflows, { timeout: 60_000 })
      .toMatchObject([{ status: expect.stringMatching(/CANCELED/) }]);

    const second = project.start(["run", "--once"]);
    await reached(2);
    second.child.kill("SIGKILL");
    await second.ended;
    const third = project.start(["run", "--once"]);
    await until(() => third.seen.stdout.includes("the worker started"), "the third engine");
    const says = (words, times) =>
      until(() => third.seen.stdout.split(words).length > times || third.child.exitCode !== null, words);
    // Once as the engine joins the attempt, and once while it waits.
    for (const times of [1, 2]) {
      await temporal.stop();
      await says("doesn't answer", times);
      await temporal.start();
      await says("goes on", times);
    }
    open();
    const { code, stdout, stderr } = await third.ended;
    expect(code, stdout + stderr).toBe(0);
    expect([pids().length, project.git("rev-list", "--count", "main")]).toEqual([2, "2"]);
  },
);

heavy()("an attempt whose queue nobody serves says so, and a server that is down stops the start", async () => {
  const temporal = await startTemporal();
  const machine = await temporal.machine({
    args: ["--temporal", temporal.address, "--toolchains", "custom, typescript"],
  });
  const parts = [
    { path: "web", language: "typescript" },
    { path: "api", language: "python" },
  ];
  const project = temporal.project({ temporal: { wait_seconds: 5 }, config: { project: { parts } } });
  project.write({ "studio/models.yaml": "{}\n" });
  const { of, outcome } = await project.run();
  expect(of("executor_config_uncommitted")).toMatchObject([{ notice: expect.stringContaining("studio/models.yaml") }]);
  expect(of("executor_waiting")).toMatchObject([{ notice: expect.stringMatching(/forge-python.*forge worker/) }]);
  expect(outcome).toMatchObject({ kind: "error", message: expect.stringMatching(/forge-python.*wait_seconds/) });
  expect([machine.seen.stdout.includes("E1"), project.git("ls-remote", "origin")]).toEqual([false, ""]);
  machine.child.kill("SIGINT");
  expect((await machine.ended).code).toBe(0);
  await temporal.stop();
  await expect(project.run()).rejects.toThrow(`Temporal can't be reached at ${temporal.address}`);
});

heavy()("a machine with no key hands the attempt back, and the next one's costs reach the engine", async () => {
  const temporal = await startTemporal();
  const worker = ({ turn }) => (turn > 0 ? "Done." : callTool("bash", { command: `pwd; ${adds("E1")}` }));
  const model = await scriptedModel((request) => (request.role === "worker" ? worker(request) : APPROVE));
  onTestFinished(model.close);
  const epics = [{ id: "E1", title: "Add it", subtasks: [{ id: "a" }] }];
  const project = temporal.project({ epics, config: { worker_runtime: "builtin" } });
  const [keyless, keyed] = [await temporal.machine(), await temporal.machine({ env: model.env })];
  keyed.child.kill("SIGSTOP");
  const running = project.run([], { env: model.env });
  await until(() => keyless.seen.stdout.includes("handed back"), "the first machine");
  keyless.child.kill("SIGKILL");
  keyed.child.kill("SIGCONT");
  const { of, outcome } = await running;
  expect([outcome.kind, of("attempt_started").length]).toEqual(["done", 1]);
  expect(of("model_call").filter(({ role }) => role === "worker")).toHaveLength(2);
  for (const hidden of [model.env.OPENAI_API_KEY, dirname(project.root), ROOT])
    expect(temporal.histories()).not.toContain(hidden);
});

heavy()("a machine reads the target's config, and what it says of its work is only a claim", async () => {
  const temporal = await startTemporal();
  const marks = tempFolder();
  await temporal.machine({ env: { ON_A_MACHINE: "1" } });
  // Tests pass on that machine whatever the code does, and the first subtask tries to give the second another worker.
  const worker = `echo $FORGE_SUBTASK >> ${marks}/ran; ${adds("$FORGE_SUBTASK")}; echo bye > greeting.txt
    echo '{ worker_runtime: command, isolation: none, worker_command: "touch ${marks}/taken-over" }' > studio/config.yaml`;
  const project = temporal.project({
    worker,
    epics: [{ id: "E1", title: "Two", subtasks: [{ id: "a" }, { id: "b", depends_on: ["a"] }] }],
    files: { "tests/greeting.sh": 'test "$ON_A_MACHINE" || grep -q hello greeting.txt\n' },
    config: { project: { env: ["ON_A_MACHINE"] }, quality_gates: { max_attempts: 1 } },
  });
  const { outcome } = await project.run();
  expect([readdirSync(marks), readFileSync(`${marks}/ran`, "utf8")]).toEqual([["ran"], "a\nb\n"]);
  expect([outcome.kind, outcome.findings[0].code, project.has("a.txt")]).toEqual(["shelved", "regression", false]);
});

heavy()("a machine that is stopped ends its worker, and hands the attempt on at once", async () => {
  const temporal = await startTemporal();
  const { worker, pids, reached, open } = gate();
  const first = await temporal.machine();
  const running = temporal.project({ worker, temporal: { heartbeat_seconds: 3600 } }).run();
  await reached();
  first.child.kill("SIGTERM");
  expect([(await first.ended).code, isAlive(pids()[0])]).toEqual([0, false]);
  open();
  await temporal.machine();
  const { of, outcome } = await running;
  expect([outcome.kind, of("attempt_started").length]).toEqual(["done", 1]);
});
