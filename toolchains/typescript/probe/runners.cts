import childProcess = require("node:child_process");
import path = require("node:path");
import adaptAva = require("./ava.cjs");
import channel = require("./channel.cjs");
import adaptTap = require("./node-tap.cjs");

const { request } = channel;
const beside = (file: string) => path.join(__dirname, file);

const titlesAs = (flag: string) => (request.titles ? [`${flag}=${request.titles}`] : []);

/** Adds flags to this process's command line, in place of any that `replaced` matches. */
function addArguments(added: string[], replaced?: RegExp): void {
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  const given = process.argv.slice(2, end);
  const isReplaced = (arg = "") => replaced?.test(arg.split("=")[0] ?? "");
  const kept = given.filter(
    (arg, i) => !isReplaced(arg) && !(isReplaced(given[i - 1]) && /^(\d+|true|false)$/.test(arg)),
  );
  process.argv.splice(2, given.length, ...kept, ...added);
}

/** Node starts one process for each file. One that isn't wanted becomes a shell that does nothing. */
function nodeTest(): void {
  type Spawn = (options: { file: string; args: string[]; envPairs?: string[] }) => unknown;
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const file = path.resolve(options.args.at(-1) ?? "");
    const isTest = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    if (!isTest || !/\.[cm]?[jt]sx?$/.test(file)) return spawn.call(this, options);
    if (!channel.wants(file)) return spawn.call(this, { ...options, file: "/bin/sh", args: ["sh", "-c", ":"] });
    options.args.splice(1, 0, `--require=${beside("early-exit.cjs")}`, ...titlesAs("--test-name-pattern"));
    return spawn.call(this, options);
  };
}

function vitest(): void {
  const reporters = ["--reporter=default", `--reporter=${beside("vitest.mjs")}`];
  addArguments(
    [
      ...reporters,
      "--run",
      "--passWithNoTests",
      "--bail=0",
      ...titlesAs("--testNamePattern"),
      ...(request.files ?? []),
    ],
    /^(--bail|--run|--watch|-w|--pass-?with-?no-?tests)$/i,
  );
}

function jest(): void {
  const isByPath = process.argv.includes("--runTestsByPath");
  const names = request.files && !isByPath ? [...request.files, ...channel.compiledNames] : [];
  addArguments(
    [
      "--reporters=default",
      `--reporters=${beside("jest.cjs")}`,
      ...(process.argv.some((arg) => arg.startsWith("--cacheDirectory")) ? [] : [`--cacheDirectory=${request.cache}`]),
      ...["--ci", "--passWithNoTests", "--testLocationInResults", "--watchAll=false"].map((flag) =>
        flag.includes("=") ? flag : `${flag}=true`,
      ),
      "--bail=0",
      ...titlesAs("--testNamePattern"),
      ...names.map((name) => `${name.replace(/[^\w/-]/g, ".")}$`),
    ],
    /^(--bail|-b|--ci|--watch(All)?|--pass-?with-?no-?tests|--testLocationInResults)$/i,
  );
}

function ava(folder: string): void {
  addArguments(["--no-fail-fast", ...(request.files ?? []).map((file) => path.relative(".", file))], /^--fail-fast$/);
  adaptAva(folder);
}

function jasmine(): void {
  addArguments([`--reporter=${beside("jasmine.cjs")}`, ...titlesAs("--filter")], /^--fail-fast$/);
}

function tap(): void {
  addArguments(["--no-bail"], /^(--bail|-b)$/);
  adaptTap();
}

/** For a runner that prints TAP, which the command may well pipe into a formatter. */
function copyTap(): void {
  const write = process.stdout.write.bind(process.stdout) as (...args: unknown[]) => boolean;
  let text = "";
  process.stdout.write = (...args: unknown[]) => {
    text += args[0];
    return write(...args);
  };
  channel.send({ type: "began" });
  channel.atExit((code) => {
    channel.send({ type: "tap", text });
    return code;
  });
}

/** By the package that holds the command. Each is given that package's folder. */
export = new Map<string, (folder: string) => void>([
  ["node:test", nodeTest],
  ["vitest", vitest],
  ["jest", jest],
  ["jest-cli", jest],
  ["react-scripts", () => process.argv[2] === "test" && jest()],
  ["mocha", () => addArguments(["--reporter", beside("mocha.cjs"), "--no-bail", ...titlesAs("--grep")])],
  ["ava", ava],
  ["jasmine", jasmine],
  ["tap", tap],
  ["tape", copyTap],
]);
