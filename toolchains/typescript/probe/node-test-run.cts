import nodeTest = require("node:test");
import channel = require("./channel.cjs");
import collectInto = require("./node-test-events.cjs");

import type { TestEvent } from "node:test/reporters";
import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

/** Reads the results of any program that calls node:test's `run()`, such as borp. `onFirstRun` precedes the first call. */
export = function watchRuns(onFirstRun: () => void): void {
  const { run } = nodeTest;
  let isFirst = true;
  Reflect.set(nodeTest, "run", (...args: Parameters<typeof run>) => {
    if (isFirst) onFirstRun();
    isFirst = false;
    const end = channel.begin();
    const tests: Reported[] = [];
    const collect = collectInto(tests);
    const stream = run(...args);
    // Listening by name leaves the stream's data to the program's own reporter.
    for (const type of ["test:start", "test:stderr", "test:pass", "test:fail"])
      stream.on(type, (data) => collect({ type, data } as TestEvent));
    let hasEnded = false;
    stream.on("test:plan", ({ nesting }) => {
      hasEnded ||= nesting === 0;
    });
    process.once("exit", () => hasEnded && end(tests));
    return stream;
  });
};
