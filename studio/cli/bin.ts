#!/usr/bin/env node
import { createRequire } from "node:module";

const args = process.argv.slice(2);
// Answered before anything heavy loads.
if (args.length === 1 && ["--version", "-V"].includes(args[0] ?? "")) {
  console.log(createRequire(import.meta.url)("../../../package.json").version);
} else {
  const { main } = await import("./main.js");
  const code = await main(args);
  // A plugin may have left a timer or a socket open.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit(code);
}
