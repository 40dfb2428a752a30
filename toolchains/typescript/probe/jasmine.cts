import channel = require("./channel.cjs");

import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

interface Result {
  description: string;
  status?: string;
  filename?: string;
  duration?: number;
  failedExpectations: { message: string; stack?: string }[];
}

const describeFailures = ({ failedExpectations }: Result): string =>
  failedExpectations.map(({ message, stack = "" }) => `${message}\n${stack}`).join("\n");

export = class Reporter {
  private readonly end = channel.begin();
  private readonly tests: Reported[] = [];
  private readonly suites: string[] = [];

  jasmineStarted(): void {
    channel.restoreArguments();
  }

  suiteStarted({ description }: Result): void {
    this.suites.push(description);
  }

  specDone(result: Result): void {
    const status = result.status === "passed" || result.status === "failed" ? result.status : "skipped";
    this.record(result, { names: [...this.suites, result.description], status, ms: result.duration });
  }

  /** A suite has failures of its own if a hook failed. */
  suiteDone(result: Result): void {
    if (result.failedExpectations.length > 0)
      this.record(result, { names: [...this.suites], status: "failed", load: true });
    this.suites.pop();
  }

  jasmineDone(): void {
    this.end(this.tests);
  }

  private record(result: Result, test: Reported): void {
    const message = describeFailures(result) || undefined;
    if (message) process.stderr.write(`Failed: ${test.names.join(" > ")}\n${message}\n`);
    this.tests.push({ ...test, file: result.filename?.replace(/^file:\/\//, ""), message });
  }
};
