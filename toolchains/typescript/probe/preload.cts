// Every Node process of a test command loads this first. However the command reaches its runner (c8, turbo, a
// workspace, a script of its own), the runner's process finds out what it is, and takes Forge's reporter.
import childProcess = require("node:child_process");
import fs = require("node:fs");
import path = require("node:path");
import threads = require("node:worker_threads");
import channel = require("./channel.cjs");
import watchRuns = require("./node-test-run.cjs");
import runners = require("./runners.cjs");

const { request } = channel;
const LINTERS =
  /^(eslint|xo|(semi|ts-)?standard|oxlint|prettier|@biomejs\/biome|jshint|tslint|stylelint|tsd|knip|publint)$/;

/** The package whose command this process is. */
function ownPackage(): { name: string; folder: string } | undefined {
  if (!process.argv[1] || !fs.existsSync(process.argv[1])) return undefined;
  const script = fs.realpathSync(process.argv[1]);
  for (let folder = path.dirname(script); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    try {
      const { name, bin = {} } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
      const commands: string[] = typeof bin === "string" ? [bin] : Object.values(bin);
      if (name) return commands.some((file) => path.join(folder, file) === script) ? { name, folder } : undefined;
    } catch {
      // No manifest at this level.
    }
  }
  return undefined;
}

/** Exits 0 and tells Forge the true code, so that neither `&&` nor a task runner stops at the first failure. */
function deferFailure(): void {
  channel.atExit((code) => {
    channel.send({ type: "exit", code });
    return 0;
  });
}

/** Yarn puts a `node` of its own first on the PATH of each script, and tsx starts Node by its full path. Returns the undo. */
function keepShimFirst(): () => void {
  type Spawn = (options: { file: string; args: string[]; envPairs?: string[] }) => unknown;
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    options.envPairs = options.envPairs?.map((pair) =>
      pair.startsWith("PATH=") ? `PATH=${request.shims}${path.delimiter}${pair.slice("PATH=".length)}` : pair,
    );
    if (options.file === process.execPath && options.args.includes("--test"))
      options.file = path.join(request.shims, "node");
    return spawn.call(this, options);
  };
  return () => {
    prototype.spawn = spawn;
  };
}

function takeOver(name: string, folder = ""): void {
  channel.removeFromEnvironment();
  runners.get(name)?.(folder);
  deferFailure();
}

function start(): void {
  const { name = "", folder } = process.execArgv.includes("--test")
    ? { name: "node:test", folder: "" }
    : (ownPackage() ?? {});
  const isLinter = LINTERS.test(name) || (name === "typescript" && process.argv.includes("--noEmit"));
  // A run of some tests asks about those tests alone, and its tree may hold text that Forge wrote.
  if (isLinter && request.files) process.exit(0);
  if (runners.has(name) || isLinter || name === "typescript") {
    takeOver(name, folder);
    return;
  }
  const undo = keepShimFirst();
  watchRuns(() => {
    undo();
    takeOver("node:test");
  });
}

if (threads.isMainThread) start();
