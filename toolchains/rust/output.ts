import type { TestResult } from "forge-agent";
import { parseJson } from "#kit";

/** What one test program printed, between Cargo's line that starts it and the next. */
export interface Section {
  /** The absolute path of the crate's root; for doctests, the crate's name. */
  source: string;
  isDoc: boolean;
  /** Cargo says that the program failed. */
  failed: boolean;
  text: string;
}

export interface CargoOutput {
  sections: Section[];
  /** The compiler's errors, where the build failed. */
  errors?: string;
  /** All but Cargo's JSON. */
  text: string;
}

export interface CargoMessage {
  reason: string;
  success?: boolean;
  executable?: string | null;
  target?: { src_path: string };
  message?: {
    level: string;
    message: string;
    rendered: string;
    spans: { file_name: string; line_start: number; is_primary: boolean }[];
  };
}

export const messageOf = (line: string): CargoMessage | undefined =>
  line.startsWith('{"reason":') ? (parseJson(line) as CargoMessage | undefined) : undefined;

const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Splits both streams of `cargo test --message-format=json` by test program. */
export function readCargoOutput(log: string): CargoOutput {
  const sources = new Map<string, string>();
  const sections: Section[] = [];
  let text = "";
  let errors = "";
  let built = true;
  for (const line of log.split(/\r?\n/)) {
    const { reason, success, executable, target, message } = (sections.length === 0 && messageOf(line)) || {};
    if (executable && target) sources.set(fileName(executable), target.src_path);
    if (message?.level.startsWith("error")) errors += message.rendered;
    if (reason === "build-finished") built = success === true;
    if (reason) continue;
    text += `${line}\n`;
    // A program that dies in mid-line leaves Cargo's next words on that line.
    const source = sources.get(fileName(line.match(/ {5}Running .* \((.+)\)$/)?.[1] ?? ""));
    const crate = line.match(/ {3}Doc-tests (\S+)$/)?.[1];
    const current = sections.at(-1);
    if (current) current.text += `${source || crate ? line.replace(/ {3,5}(Running|Doc-tests) .*/, "") : line}\n`;
    if (source || crate) sections.push({ source: source ?? crate ?? "", isDoc: !source, failed: false, text: "" });
    else if (current && /error: (doc)?test failed, to rerun pass /.test(line)) current.failed = true;
  }
  return { sections, text, errors: built ? undefined : errors + text };
}

export interface HarnessRun {
  results: Map<string, Pick<TestResult, "status" | "message">>;
  /** The harness started. */
  started: boolean;
  /** Its summary came, and its counts are those of `results`. */
  addsUp: boolean;
  /** The last test that was announced with no result. With one thread, it is the one that ended the process. */
  unfinished?: string;
}

const STATUSES: Record<string, TestResult["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

/** Reads the stable text of Rust's test harness. Rustdoc may run it several times in a row. */
export function readHarness(text: string): HarnessRun {
  const results: HarnessRun["results"] = new Map();
  const reported = { running: 0, passed: 0, failed: 0, skipped: 0 };
  const nameOf = (shown: string) => shown.replace(/ - (should panic( with .*)?|compile fail)$/, "");
  let started = false;
  let open = false;
  let listing = false;
  let unfinished: string | undefined;
  let quoted: { message?: string } | undefined;
  for (const line of text.split("\n")) {
    const running = line.match(/^running (\d+) tests?$/);
    const summary = line.match(/^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;/);
    if (running && !open) {
      started = true;
      open = true;
      reported.running += Number(running[1]);
    } else if (summary && open) {
      open = false;
      listing = false;
      quoted = undefined;
      for (const [index, status] of (["passed", "failed", "skipped"] as const).entries())
        reported[status] += Number(summary[index + 1]);
    } else if (line === "failures:" || line === "successes:") {
      listing = true;
      quoted = undefined;
    } else if (listing) {
      // From here on come the tests' own words, which may look like anything.
      const heading = line.match(/^---- (.+) stdout ----$/)?.[1];
      if (heading) quoted = results.get(heading) ?? results.get(`${heading} - compile`);
      else if (quoted) quoted.message = `${quoted.message ?? ""}${line}\n`;
    } else if (open) {
      const [, name, rest = line] =
        line.match(/^test (.+?) \.\.\. ?(.*)$/) ?? line.match(/test (\S+(?: - .*?)?) \.\.\. ?(.*)$/) ?? [];
      unfinished = name ? nameOf(name) : unfinished;
      const status = STATUSES[rest.match(/^(ok|FAILED|ignored)(?:$|, | <| \()/)?.[1] ?? ""];
      if (!unfinished || !status) continue;
      if (results.get(unfinished)?.status !== "failed") results.set(unfinished, { status });
      unfinished = undefined;
    }
  }
  const count = (status: string) => [...results.values()].filter((result) => result.status === status).length;
  const addsUp =
    started &&
    !open &&
    reported.running === results.size &&
    (["passed", "failed", "skipped"] as const).every((status) => reported[status] === count(status));
  return { results, started, addsUp, unfinished };
}

/** The names that `--list` printed. */
export const listedIn = (text: string): string[] =>
  [...text.matchAll(/^(.+): (?:test|bench(?:mark)?)$/gm)].map(([, name]) => name ?? "");

/** A doctest's name is `src/lib.rs - item (line 12)`. One that is only compiled demands less, so its id says so. */
export function doctestOf(name: string): { path: string; item: string; line: number } | undefined {
  const [, path, item, line, mode] = name.match(/^(.+?) - (.*?) ?\(line (\d+)\)( - compile)?$/) ?? [];
  return path ? { path, item: `${item || "crate"}${mode ? " (no_run)" : ""}`, line: Number(line) } : undefined;
}
