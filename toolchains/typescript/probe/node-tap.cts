import childProcess = require("node:child_process");
import fs = require("node:fs");
import path = require("node:path");
import channel = require("./channel.cjs");

type SpawnOptions = { file: string; args: string[]; cwd?: string; envPairs?: string[] };
type Spawn = (this: childProcess.ChildProcess, options: SpawnOptions) => unknown;

const TAKES_MODULE = /^(-r|--(require|import|loader|experimental-loader))$/;

/** The test file that tap starts a process for. */
function findTestFile({ file, args, cwd = ".", envPairs = [] }: SpawnOptions): string | undefined {
  if (!envPairs.some((pair) => pair.startsWith("TAP_CHILD_ID="))) return undefined;
  const operands = args.filter((arg, at) => at > 0 && !arg.startsWith("-") && !TAKES_MODULE.test(args[at - 1] ?? ""));
  return [...operands, file].map((arg) => path.resolve(cwd, arg)).find((arg) => fs.existsSync(arg));
}

function copyOutput(child: childProcess.ChildProcess, file: string): void {
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  channel.send({ type: "began" });
  child.stdout?.on("data", (chunk) => output.stdout.push(Buffer.from(chunk)));
  child.stderr?.on("data", (chunk) => output.stderr.push(Buffer.from(chunk)));
  child.on("close", (code) => {
    const [text = "", errors = ""] = [output.stdout, output.stderr].map((chunks) => Buffer.concat(chunks).toString());
    channel.send({ type: "tap", text, from: { file, failed: code !== 0, errors: errors.slice(-4000) } });
  });
}

/** tap runs each file in a process that prints TAP, whichever reporter the project chose. */
export = function adaptTap(): void {
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  const command = process.argv[1] ?? "";
  prototype.spawn = function (options) {
    const file = findTestFile(options);
    if (!file) {
      // Before version 18, tap starts itself again under nyc.
      if (options.args.includes(command)) options.envPairs = withProbe(options.envPairs ?? []);
      return spawn.call(this, options);
    }
    if (!channel.wants(file)) return spawn.call(this, { ...options, file: "/bin/sh", args: ["sh", "-c", "echo 1..0"] });
    const result = spawn.call(this, options);
    copyOutput(this, file);
    return result;
  };
  const end = channel.begin();
  channel.atExit((code) => {
    end([]);
    return code;
  });
};

function withProbe(envPairs: string[]): string[] {
  const given = envPairs.find((pair) => pair.startsWith("NODE_OPTIONS="));
  return [...envPairs.filter((pair) => pair !== given), `${given ?? "NODE_OPTIONS="} ${channel.request.nodeOptions}`];
}
