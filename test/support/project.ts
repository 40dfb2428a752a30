import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { quickStart } from "./quick-start.ts";

export { describeWith, hasTool, SLOW, testWith } from "./needs.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "dist/studio/cli/bin.js");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "forge-test-")));
const started = new Set();

// Neither the developer's models and keys nor their git settings reach a test.
for (const name of Object.keys(process.env))
  if (/^(FORGE_(?!TEST_|CORPUS)|GIT_|GITHUB_|GH_|OPENAI_|ANTHROPIC_|OPENROUTER_|AWS_(?!CA_))/.test(name))
    delete process.env[name];
Object.assign(process.env, {
  XDG_CACHE_HOME: join(scratch, "cache"),
  XDG_DATA_HOME: join(scratch, "data"),
  // Most tests set `isolation: none`, and many have a remote.
  FORGE_ALLOW_CONFIG: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  NO_COLOR: "1",
  // The projects here are tiny, so Maven ends before the optimising compiler pays off.
  MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${process.env.MAVEN_OPTS ?? ""}`.trim(),
});
// Test files run side by side, so a second pool thread would only load the package again.
if (process.env.FORGE_TEST_QUICK_START) process.env.FORGE_THREADS = "1";

export function cleanUp() {
  for (const child of started) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

/** A new empty folder that goes when the test file ends. */
export const tempFolder = (name = "folder") => mkdtempSync(join(scratch, `${name}-`));

export async function until(condition, what = "a condition") {
  for (const giveUp = Date.now() + 240_000; Date.now() < giveUp; await new Promise((next) => setTimeout(next, 50))) {
    const answer = await condition();
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Starts the real command. `ended` resolves to its code and output; `json` holds each line of standard output, parsed. */
export function startForge(args, { cwd, env = {}, input = "", bin = BIN } = {}) {
  const { flags, variables } = quickStart(cwd);
  const child = spawn(process.execPath, [...flags, bin, ...args], {
    cwd,
    env: { ...process.env, ...variables, ...env },
  });
  const seen = { stdout: "", stderr: "" };
  started.add(child);
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => {
      seen[stream] += text;
    });
  child.stdin.on("error", () => {}).end(input);
  const ended = once(child, "close").then(([code]) => {
    started.delete(child);
    return {
      code,
      ...seen,
      get json() {
        return seen.stdout
          .split("\n")
          .filter(Boolean)
          .map((line) => JSON.parse(line));
      },
    };
  });
  return { child, seen, ended };
}

/** A real git repository in a temp folder, with `files` as its first commit. */
export class Project {
  constructor(files = {}, { branch = "main", name = "project" } = {}) {
    this.root = tempFolder(name);
    this.git("init", "-q", "-b", branch);
    this.commit(files, "Start");
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.root, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Path to text or bytes; to an object, written as JSON or YAML by its extension; or to null, which deletes. */
  write(files) {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.root, path);
      const isData = typeof content === "object" && !Buffer.isBuffer(content);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file, { force: true, recursive: true });
      else
        writeFileSync(
          file,
          !isData ? content : path.endsWith(".json") ? `${JSON.stringify(content, null, 2)}\n` : stringify(content),
        );
    }
    return this;
  }

  read = (path) => readFileSync(join(this.root, path), "utf8");
  has = (path) => existsSync(join(this.root, path));

  commit(files = {}, message = "Change") {
    this.write(files).git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  start = (args, options) => startForge(args, { cwd: this.root, ...options });
  forge = (args, options) => this.start(args, options).ended;

  /** The receipt of `forge verify`, with the exit code as `code` and the codes of its blocking findings as `codes`. */
  async verify(args = [], options = {}) {
    const ran = await this.forge(["verify", "--json", ...args], options);
    if (!ran.stdout) throw new Error(`forge verify exited with ${ran.code}: ${ran.stderr}`);
    const [receipt] = ran.json;
    const codes = receipt.findings.filter(({ severity }) => severity !== "note").map(({ code }) => code);
    return { ...receipt, code: ran.code, codes };
  }

  /** Runs the backlog once. `of(type)` gives those events, and `outcome` is the last epic's. */
  async run(args = [], options = {}) {
    const ran = await this.forge(["run", "--once", "--json", ...args], options);
    if (ran.code === 2) throw new Error(ran.stderr);
    const events = ran.json;
    const of = (type) => events.filter((event) => event.type === type);
    return { code: ran.code, stderr: ran.stderr, events, of, outcome: of("epic_outcome").at(-1) };
  }
}

/** A zombie that nobody has reaped counts as ended. */
export const isAlive = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).stdout.trim());
