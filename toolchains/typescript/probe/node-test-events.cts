import path = require("node:path");
import url = require("node:url");
import channel = require("./channel.cjs");

import type { TestEvent } from "node:test/reporters";
import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

/** Returns a function that takes node:test's events in order, adds each result to `tests`, and gives the text to print. */
export = function collectInto(tests: Reported[]): (event: TestEvent) => string {
  const open: string[] = [];
  const errorOutput = new Map<string, string>();
  return ({ type, data }) => {
    if (type === "test:start") open.splice(data.nesting, Infinity, data.name);
    if (type === "test:stdout") return data.message;
    if (type === "test:stderr") {
      const file = path.resolve(data.file);
      errorOutput.set(file, `${errorOutput.get(file) ?? ""}${data.message}`.slice(-4000));
      return data.message;
    }
    if (type !== "test:pass" && type !== "test:fail") return "";
    const file = data.file?.startsWith("file:") ? url.fileURLToPath(data.file) : data.file;
    const error = type === "test:fail" ? (data.details.error as Error & { failureType?: string }) : undefined;
    const isFile = data.nesting === 0 && path.resolve(data.name) === file;
    const isSuite = data.details.type === "suite";
    const isSkipped = [data.skip, data.todo, Object(data).expectFailure].some(
      (flag) => flag !== undefined && flag !== false,
    );
    if (isSuite && (!error || error.failureType === "subtestsFailed")) return "";
    if (isFile && !error && !channel.wants(file)) return "";
    const names = isFile ? [] : [...open.slice(0, data.nesting), data.name];
    const message = error && ((isFile && errorOutput.get(file)) || channel.describe(error.cause ?? error));
    const status = isSkipped ? "skipped" : error ? "failed" : "passed";
    const load = Boolean(error) && (isFile || isSuite);
    tests.push({ file, names, status, line: data.line, message, load, ms: data.details.duration_ms });
    return status === "failed" ? `Failed: ${data.name}\n${isFile ? "" : message}\n` : "";
  };
};
