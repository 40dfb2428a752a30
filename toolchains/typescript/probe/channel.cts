// This folder is copied beside each run, and loads inside the project's own processes: it imports only Node.
import fs = require("node:fs");
import path = require("node:path");

import type { ProbeEvent, ProbeRequest, Reported } from "./protocol.js" with { "resolution-mode": "import" };

const request: ProbeRequest = JSON.parse(fs.readFileSync(path.join(__dirname, "request.json"), "utf8"));
// Taken before the tests can mock them.
const { appendFileSync } = fs;
const { stringify } = JSON;

const send = (event: ProbeEvent): void => appendFileSync(path.join(__dirname, "events.jsonl"), `${stringify(event)}\n`);

/** Says that a runner began. The function that it returns says that the runner reached its end. */
function begin(): (tests: Reported[]) => void {
  send({ type: "began" });
  return (tests) => send({ type: "ended", tests });
}

/** Takes the probe out of the environment, so that tests, and runners that they start, see nothing of it. */
function removeFromEnvironment(): void {
  const options = process.env.NODE_OPTIONS?.replace(request.nodeOptions, "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  process.env.PATH = process.env.PATH?.split(path.delimiter)
    .filter((folder) => folder !== request.shims)
    .join(path.delimiter);
}

const givenArguments = [...process.argv];

/** Once a runner has read the probe's flags. Tests in its process may parse `process.argv` themselves. */
function restoreArguments(): void {
  process.argv.splice(0, process.argv.length, ...givenArguments);
}

/** The names that the selected files have once compiled. */
const compiledNames = (request.files ?? [])
  .filter((file) => /\.[cm]?tsx?$/.test(file))
  .map((file) => path.basename(file).replace(/tsx?$/, "js"));

const wants = (file: string): boolean =>
  !request.files || request.files.includes(file) || compiledNames.includes(path.basename(file));

function describe(error: unknown): string {
  const { name = "Error", message, stack = "" } = Object(error) as Partial<Error>;
  if (typeof message !== "string") return String(error);
  return `${stack}`.includes(message) ? `${stack}` : `${name}: ${message}\n${stack}`;
}

/** Calls `last` after every exit listener, also where one of them exits again. It gives the code to exit with. */
function atExit(last: (code: number) => number): void {
  const own = process as unknown as { emit(...args: unknown[]): boolean; reallyExit(code: number): void };
  const { emit, reallyExit } = own;
  let final: number | undefined;
  own.emit = (...args) => {
    const result = emit.apply(process, args);
    if (args[0] === "exit") process.exitCode = final ??= last(Number(process.exitCode ?? args[1]));
    return result;
  };
  own.reallyExit = (code) => {
    final ??= last(code);
    reallyExit.call(process, final);
  };
}

export = { atExit, request, send, begin, removeFromEnvironment, restoreArguments, compiledNames, wants, describe };
