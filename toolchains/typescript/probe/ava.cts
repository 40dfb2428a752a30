import Module = require("node:module");
import path = require("node:path");
import url = require("node:url");
import channel = require("./channel.cjs");

import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

interface StateChange {
  type: string;
  testFile?: string;
  title?: string;
  duration?: number;
  skip?: boolean;
  todo?: boolean;
  knownFailing?: boolean;
  err?: { formattedDetails?: { label: string; formatted: string }[] };
}

const FILE_ERRORS = /^(uncaught-exception|hook-failed|internal-error|missing-ava-import|process-exit|worker-failed)$/;

function listen(status: { prototype: { emitStateChange(change: StateChange): void } }): void {
  const tests = new Map<string, Reported>();
  const { emitStateChange } = status.prototype;
  status.prototype.emitStateChange = function (change) {
    const { type, testFile: file, title = "", err } = change;
    const details = (err?.formattedDetails ?? []).flatMap(({ label, formatted }) => [label, formatted]);
    const message = err && [channel.describe(err), ...details].join("\n");
    const record = (result: Pick<Reported, "status" | "message">) =>
      tests.set(`${file}\0${title}`, { file, names: [title], ms: change.duration, ...result });
    if (type === "selected-test")
      record(change.skip || change.todo ? { status: "skipped" } : { status: "failed", message: "It never ended." });
    if (type === "test-passed") record({ status: change.knownFailing ? "skipped" : "passed" });
    if (type === "test-failed") record({ status: "failed", message });
    if (FILE_ERRORS.test(type) && file && !tests.has(file))
      tests.set(file, { file, names: [], status: "failed", load: true, message: message ?? type });
    return emitStateChange.call(this, change);
  };
  const end = channel.begin();
  process.on("exit", () => end([...tests.values()]));
}

/** AVA takes no reporter, and its TAP names no file. All its results go through one method, which is wrapped before it starts. */
export = function adaptAva(folder: string): void {
  const loader = Module as unknown as { runMain(...args: unknown[]): unknown };
  const { runMain } = loader;
  loader.runMain = async (...args) => {
    listen((await import(url.pathToFileURL(path.join(folder, "lib/run-status.js")).href)).default);
    runMain(...args);
  };
};
