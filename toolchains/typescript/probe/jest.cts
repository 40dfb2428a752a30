import channel = require("./channel.cjs");

import type { Reported } from "./protocol.js" with { "resolution-mode": "import" };

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  testExecError?: unknown;
  failureMessage?: string;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    duration?: number | null;
    failureMessages: string[];
    location?: { line: number } | null;
  }[];
}

function resultsOf({ testFilePath: file, displayName, ...result }: FileResult): Reported[] {
  const project = displayName ? [`[${displayName.name}]`] : [];
  const tests = result.testResults.map(
    (test): Reported => ({
      file,
      names: [...project, ...test.ancestorTitles, test.title],
      status: test.status === "failed" ? "failed" : test.status === "passed" && !test.failing ? "passed" : "skipped",
      ms: test.duration ?? undefined,
      line: test.location?.line,
      message: test.failureMessages.join("\n") || undefined,
    }),
  );
  if (!result.testExecError) return tests;
  return [{ file, names: project, status: "failed", load: true, message: result.failureMessage }, ...tests];
}

export = class Reporter {
  private readonly end = channel.begin();

  constructor() {
    channel.restoreArguments();
  }

  onRunComplete(_contexts: unknown, { testResults }: { testResults: FileResult[] }): void {
    this.end(testResults.flatMap(resultsOf));
  }
};
