// Loads into the process of each node:test file. Node takes exit code 0 for success, even with tests still to run.
import threads = require("node:worker_threads");
import channel = require("./channel.cjs");

if (threads.isMainThread && process.execArgv[0] === `--require=${__filename}`) {
  process.execArgv.shift();
  const file = process.argv[1] ?? "";
  let isDrained = false;
  process.once("beforeExit", () => {
    isDrained = true;
  });
  process.once("exit", (code) => {
    if (!isDrained && code === 0) channel.send({ type: "left", file });
  });
}
