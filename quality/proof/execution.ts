import { posix } from "node:path";
import {
  type Examination,
  type Finding,
  type Forge,
  finding,
  type NotChecked,
  type Plugin,
  type Receipt,
  type TestResult,
} from "forge-agent";
import { formatLineRanges, type Marker } from "#shared";
import { type Coverage, measureCoverage } from "./shared/coverage.js";
import { markedCode } from "./shared/marked-code.js";
import { needsTests } from "./shared/needs-tests.js";
import { type HeadTests, headTests } from "./shared/test-batches.js";

type Unexecuted = NonNullable<Receipt["unexecuted"]>;

interface Executed {
  findings: Finding[];
  not_checked: NotChecked[];
  /** With the repository's paths. */
  unexecuted: Unexecuted;
}

const NAME = "proof-execution";
const MIXED = {
  what: "execution",
  why: "failing tests could not be left out, so the code that they ran counts as run",
};
const EXEMPTIONS = {
  "entry point": "It is an entry point.",
  "platform code": "It may be for another platform or build.",
  "moved code": "It was only moved or renamed.",
  placeholder: "It is abstract, or does no work.",
};

/** Joins lines into ranges. A gap that holds only blank lines and closing brackets doesn't end a range. */
function toRanges(lines: number[], text: string): [number, number][] {
  const source = text.split("\n");
  const ranges: [number, number][] = [];
  for (const line of [...new Set(lines)].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last && source.slice(last[1], line - 1).every((between) => /^[\s)\]};,]*$/.test(between))) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

function rangesByFile({ change }: Examination, markers: Marker[]): Unexecuted {
  return change.files.flatMap(({ path, after }) => {
    const lines = markers.filter(({ file }) => file === path).flatMap((marker) => marker.lines);
    return lines.length > 0 ? [{ file: path, lines: toRanges(lines, after ?? "") }] : [];
  });
}

const nameOf = ({ starts }: Marker): string => (starts?.name ? `function ${starts.name}` : "function here");

function onlyFailingTestsRun(marker: Marker, failing: TestResult[]): Finding {
  const message =
    `Only tests that fail with and without this change run the ${nameOf(marker)}, so it is not shown to work. ` +
    "They may need a file that git ignores, such as .env (list it in project.copy), a set-up step " +
    "(project.commands.setup) or a service (project.services).";
  const [first] = failing.filter((test) => test.message?.includes(marker.file)).concat(failing);
  const evidence = first && `${first.id}\n${first.message ?? ""}`.trim();
  return finding("nothing_shown", "unknown", message, { file: marker.file, line: marker.starts?.line, evidence });
}

function neverEntered(marker: Marker, mustRun: boolean): Finding {
  const { file, starts, exemption } = marker;
  const message = `No passing test runs the new ${nameOf(marker)}.`;
  const place = { file, line: starts?.line };
  if (exemption) return finding("unexecuted_code", "note", `${message} ${EXEMPTIONS[exemption]}`, place);
  if (starts?.isSeam) return finding("unexecuted_code", "note", `${message} A test puts a mock in its place.`, place);
  const fix = "Add a test that calls it without a mock in its place, or remove it if nothing needs it.";
  return finding("unexecuted_code", mustRun ? "review" : "note", message, { ...place, fix });
}

function judge(examination: Examination, { missed, reachedByFailing }: Coverage, tests: HeadTests): Finding[] {
  const mustRun = needsTests(examination.demands.kind);
  const byId = new Map(missed.map((marker) => [marker.id, marker]));
  const isUnproven = ({ id, starts, exemption }: Marker) => starts && !exemption && reachedByFailing.includes(id);
  const hasOwnFinding = (marker: Marker) => Boolean(marker.starts?.isNew || isUnproven(marker));
  const isInReportedFunction = ({ within }: Marker): boolean => {
    const outer = byId.get(within ?? "");
    return outer !== undefined && (hasOwnFinding(outer) || isInReportedFunction(outer));
  };

  const outermost = missed.filter((marker) => !isInReportedFunction(marker));
  const functions = outermost
    .filter(hasOwnFinding)
    .map((marker) => (isUnproven(marker) ? onlyFailingTestsRun(marker, tests.failing) : neverEntered(marker, mustRun)));
  const branches = outermost.filter((marker) => !hasOwnFinding(marker));
  const notes = rangesByFile(examination, branches).map(({ file, lines }) => {
    const isTestable = mustRun && branches.some((marker) => marker.file === file && !marker.exemption);
    const fix = isTestable ? "Add a test that reaches them, if one reasonably can." : undefined;
    const message = `No passing test runs these changed lines: ${formatLineRanges(lines)}.`;
    return finding("unexecuted_lines", "note", message, { file, line: lines[0]?.[0], fix });
  });
  return [...functions, ...notes].map((one) => ({ ...one, check: NAME }));
}

async function examine(forge: Forge, examination: Examination): Promise<Executed | undefined> {
  // The code is marked while the clean run is under way.
  const [code, results] = await Promise.all([markedCode(forge, examination), examination.results()]);
  if (!results?.isSound) return undefined;
  const nothing = { findings: [], unexecuted: [], not_checked: code.notChecked };
  if (code.markers.length === 0) return nothing;

  const tests = await headTests(examination, results);
  const coverage = await measureCoverage(examination, code, tests);
  if (coverage.problem)
    return { ...nothing, not_checked: [...code.notChecked, { what: "execution", why: coverage.problem }] };
  const { project } = examination;
  return {
    findings: judge(examination, coverage, tests),
    not_checked: [...code.notChecked, ...(coverage.isMixed ? [MIXED] : [])],
    unexecuted: rangesByFile(examination, coverage.missed).map(({ file, lines }) => ({
      file: posix.join(project, file),
      lines,
    })),
  };
}

export default {
  name: NAME,
  apiVersion: 1,
  description: "Records which changed lines a passing test ran. In a feature or a fix, each new function must run.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise(NAME, async (examination) => {
      // A later subtask may bring the tests.
      if (!examination.whole) return undefined;
      const executed = await examine(forge, examination);
      examination.shared("unexecuted", () => executed?.unexecuted ?? []);
      return executed && { findings: executed.findings, not_checked: executed.not_checked };
    });
    forge.hooks.conclude.tap(NAME, (conclusion) => ({
      unexecuted: conclusion.shared<Unexecuted>("unexecuted").flat(),
    }));
  },
} satisfies Plugin;
