import fs = require("node:fs");
import Module = require("node:module");
import channel = require("./channel.cjs");

import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

interface Runnable {
  type?: string;
  duration?: number;
  file?: string;
  parent?: { file?: string };
  titlePath(): string[];
}
interface Suite {
  tests: Runnable[];
  suites: Suite[];
  bail(on: boolean): void;
  addTest(test: Runnable): void;
}
interface Runner {
  suite: Suite;
  on(event: string, listener: (test: Runnable, error?: unknown) => void): void;
}
interface Mocha {
  files: string[];
  suite: Suite;
  loadFilesAsync(...args: unknown[]): Promise<void>;
}

const loaded = Module.createRequire(fs.realpathSync(process.argv[1] ?? ""))(
  process.argv[1]?.includes("/lib/cli/") ? "../.." : "..",
);
const mocha: { prototype: Mocha; Test: new (title: string, body: () => void) => Runnable } = loaded.default ?? loaded;
const placeholders = new Set<Runnable>();
const end = channel.begin();
channel.restoreArguments();

// Mocha gives up at the first file that doesn't load. Here a failing test stands for it, and the rest run.
const { loadFilesAsync } = mocha.prototype;
mocha.prototype.loadFilesAsync = async function (...args) {
  const { files } = this;
  for (const file of files) {
    this.files = [file];
    await loadFilesAsync.apply(this, args).catch((error: unknown) => {
      const placeholder = new mocha.Test(file, () => {
        throw error;
      });
      placeholders.add(Object.assign(placeholder, { file }));
      this.suite.addTest(placeholder);
    });
  }
  this.files = files;
};

/** Every file still loads, since all share one process and any may hold root hooks. */
function narrow(suite: Suite): void {
  suite.bail(false);
  suite.tests = suite.tests.filter(({ file }) => !file || channel.wants(file));
  suite.suites.forEach(narrow);
}

export = class Reporter {
  constructor(runner: Runner) {
    const results = new Map<Runnable, Reported>();
    const record = (status: Reported["status"]) => (test: Runnable, error?: unknown) => {
      const names = placeholders.has(test) ? [] : test.titlePath().filter(Boolean);
      const message = status === "failed" ? channel.describe(error) : undefined;
      if (message) process.stderr.write(`Failed: ${names.join(" > ")}\n${message}\n`);
      const load = placeholders.has(test) || test.type === "hook";
      // A test can fail after it has passed.
      if (results.get(test)?.status !== "failed")
        results.set(test, { file: test.file ?? test.parent?.file, names, status, message, load, ms: test.duration });
    };
    narrow(runner.suite);
    runner.on("pass", record("passed"));
    runner.on("fail", record("failed"));
    runner.on("pending", record("skipped"));
    runner.on("end", () => end([...results.values()]));
  }
};
