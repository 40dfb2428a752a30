import channel = require("./channel.cjs");
import collectInto = require("./node-test-events.cjs");

import type { TestEvent } from "node:test/reporters";
import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

channel.removeFromEnvironment();
const end = channel.begin();

export = async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const tests: Reported[] = [];
  const collect = collectInto(tests);
  for await (const event of events) {
    const text = collect(event);
    if (text) yield text;
  }
  end(tests);
};
