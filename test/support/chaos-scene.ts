import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { callTool, scriptedModel } from "forge-agent/testing";
import { BARE_IMAGE, HOST_PROGRAMS } from "./docker.ts";
import { BIN, tempFolder } from "./project.ts";
import { APPROVE, plans } from "./team.ts";
import { adds, tinyProject } from "./tiny.ts";

const writing = (...ids) => ids.map((id) => ({ id, title: `Write ${id}.txt` }));
const EPICS = [
  { id: "A", title: "Two", subtasks: writing("a1", "a2") },
  { id: "B", title: "After A", depends_on: ["A"], subtasks: writing("b") },
  { id: "C", title: "Lies first", subtasks: writing("c") },
];

/** The person's uncommitted work: a staged edit, an unstaged one on top of it, and an untracked file. */
export const UNCOMMITTED = { staged: "staged", files: { "draft.txt": "unstaged\n", "mine.txt": "untracked\n" } };

/** Adds a line to the file that all share, and settles a conflict in it by keeping both sides. */
const signs = (name) =>
  `{ grep -vx -e '[<=>].*' -e ${name} list.txt; echo ${name}; } > "$TMPDIR/list"; cat "$TMPDIR/list" > list.txt`;

const STRAYS = "sleep 1000 & (setsid sleep 1000 >/dev/null 2>&1 </dev/null &)";

const PROVIDER_FAULTS = [
  () => ({ error: { status: 503, headers: { "retry-after": "0" } } }),
  () => ({ error: { status: 429, headers: { "retry-after": "0" } } }),
  () => ({ text: '{"approve": true}', error: { status: 500 } }),
  () => ({ text: '{"approve": true}', breaks: "drop" }),
  () => ({ text: '{"approve": true}', breaks: "stall" }),
  () => new Promise(() => {}),
];

/**
 * A project, and the engines that work on it. All that they write lies in one folder, by which their processes are known.
 *
 * - `disk`: what lies on a small file system that can be filled, of "repository", "cache" and "temp". It needs root.
 * - `sleepSeconds`: how long a sleep lasts.
 * - `docker`: an `ownEngine`, for `isolation: docker`.
 * - `shared`: every worker edits the file that the person edits.
 * - `strays`: workers and tests leave children behind, one of them in a session of its own.
 * - `team`: every role is a scripted model, which fails or stalls on one request in four.
 */
export class Scene {
  folder = tempFolder("chaos");
  marks = join(this.folder, "marks");
  commits = [];
  /** The engine that was started last, while it runs. */
  engine;
  ended = [];
  providerFaults = 0;
  /** Once set, the provider answers every request. */
  isCalm = false;

  static async open(setting) {
    const scene = Object.assign(new Scene(), setting);
    await scene.build();
    return scene;
  }

  async build() {
    const { folder, marks, disk = [], docker, isolation = docker ? "docker" : "none" } = this;
    chmodSync(folder, 0o755);
    mkdirSync(marks);
    writeFileSync(join(marks, "runs"), "");
    chmodSync(join(marks, "runs"), 0o666);
    if (disk.length > 0) {
      this.small = join(folder, "small");
      mkdirSync(this.small);
      execFileSync("mount", ["-t", "tmpfs", "-o", "size=24m,mode=755", "tmpfs", this.small]);
    }
    const [root, cache, temp] = ["repository", "cache", "temp"].map((name) =>
      join(disk.includes(name) ? this.small : folder, name),
    );
    mkdirSync(temp);
    this.env = { XDG_CACHE_HOME: cache, TMPDIR: temp, ...docker?.env, ...(this.team && (await this.hireTeam())) };
    const lies = `[ $FORGE_SUBTASK$FORGE_ATTEMPT != c1 ] || exit 0`;
    this.project = tinyProject({
      epics: this.team ? EPICS.with(1, { ...EPICS[1], subtasks: [] }) : EPICS,
      worker: `echo $FORGE_SUBTASK >> ${marks}/runs; ${lies}; ${this.work("$FORGE_SUBTASK")}`,
      files: { "list.txt": "start\n", "draft.txt": "draft\n", ...(this.strays && { "tests/stray.sh": STRAYS }) },
      config: {
        isolation,
        concurrency: { max_epics: 1 + (this.seed % 3) },
        quality_gates: { max_attempts: this.shared ? 12 : 3 },
        project: { sandbox: { write: [marks], read: docker ? HOST_PROGRAMS : [] } },
        ...(docker && { worker_image: BARE_IMAGE }),
        ...(this.team && {
          profile: "strict",
          worker_runtime: "builtin",
          providers: { openai: { stall_seconds: 3, max_retries: 1 } },
        }),
        circuit_breaker: { max_failures: 99, max_epic_errors: 99 },
        ...this.config,
      },
    });
    cpSync(this.project.root, root, { recursive: true });
    this.project.root = root;
    this.project.write({ "draft.txt": `${UNCOMMITTED.staged}\n` }).git("add", "draft.txt");
    this.project.write(UNCOMMITTED.files);
  }

  work(name) {
    return [adds(name), this.shared && signs(name), this.strays && STRAYS].filter(Boolean).join("; ");
  }

  async hireTeam() {
    const dice = fc.sample(fc.nat(4 * PROVIDER_FAULTS.length - 1), { seed: this.seed, numRuns: 2000, unbiased: true });
    const worker = ({ prompt, turn }) =>
      turn > 0 ? "Done." : callTool("bash", { command: this.work(prompt.match(/Write (\w+)\.txt/)[1]) });
    const roles = {
      strategist: () => ({ json: { order: ["A", "B", "C"] } }),
      architect: () => ({ json: { approach: "Keep it small." } }),
      decomposer: () => plans(...writing("b")),
      sketcher: () => ({ json: { sketch: "One file and its test.", estimated_lines: 2 } }),
      "red-team": () => ({ json: { tests: [] } }),
      worker,
      fixer: worker,
    };
    this.model = await scriptedModel((request) => {
      const at = this.outage === undefined ? dice.pop() : this.outage % PROVIDER_FAULTS.length;
      const fault = !this.isCalm && PROVIDER_FAULTS[at];
      if (fault) this.providerFaults++;
      return (fault || roles[request.role] || (() => APPROVE))(request);
    });
    return this.model.env;
  }

  /** Starts `forge run` as a shell would, in a process group of its own. */
  launch() {
    const env = { ...process.env, ...this.env };
    const child = spawn(process.execPath, [BIN, "run", "--once", "--json"], {
      cwd: this.project.root,
      env,
      detached: true,
    });
    const engine = { child, events: 0, stdout: "", stderr: "" };
    child.stdout.on("data", (text) => {
      engine.stdout += text;
      engine.events = engine.stdout.split("\n").length - 1;
    });
    child.stderr.on("data", (text) => {
      engine.stderr += text;
    });
    engine.ended = once(child, "close").then(([code, signal]) => {
      if (this.engine === engine) this.engine = undefined;
      this.ended.push(Object.assign(engine, { code, signal }));
      return engine;
    });
    return engine;
  }

  start() {
    this.engine = this.launch();
    return this.engine;
  }

  async close() {
    this.engine?.child.kill("SIGKILL");
    await this.engine?.ended;
    await this.model?.close();
    if (this.small) execFileSync("umount", ["--lazy", this.small]);
    Object.assign(this, { small: undefined, model: undefined });
  }
}
