import { createRequire } from "node:module";
import type { Reported } from "./protocol.js";

const channel: typeof import("./channel.cjs") = createRequire(import.meta.url)("./channel.cjs");

/** The part of Vitest's state that every major version has. */
interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  location?: { line: number };
  result?: { state: string; errors?: unknown[]; duration?: number };
}
interface Vitest {
  projects?: { config: { includeTaskLocation?: boolean } }[];
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[] };
}

function resultsOf(task: Task, file: string, names: string[]): Reported[] {
  const { state, errors = [], duration } = task.result ?? {};
  const message = state === "fail" ? errors.map(channel.describe).join("\n") : undefined;
  const place = { file, names, line: task.location?.line, message };
  if (!task.tasks) {
    const status = state === "fail" ? "failed" : state === "pass" && !task.fails ? "passed" : "skipped";
    return [{ ...place, status, ms: duration }];
  }
  const within = task.tasks.flatMap((child) => resultsOf(child, file, [...names, child.name]));
  return message ? [{ ...place, status: "failed", load: true }, ...within] : within;
}

export default class Reporter {
  private vitest?: Vitest;
  private end?: (tests: Reported[]) => void;

  onInit(vitest: Vitest): void {
    this.vitest = vitest;
    this.end = channel.begin();
    for (const { config } of vitest.projects ?? []) config.includeTaskLocation = true;
  }

  onTestRunEnd(): void {
    const files = this.vitest?.state.getFiles() ?? [];
    this.end?.(
      files.flatMap((file) => resultsOf(file, file.filepath, file.projectName ? [`[${file.projectName}]`] : [])),
    );
    this.end = undefined;
  }

  /** Its name before Vitest 3. */
  onFinished(): void {
    this.onTestRunEnd();
  }
}
