import { type Finding, finding, type NotChecked, type Plugin } from "forge-agent";
import { describeRun, type Trace } from "#kernel";
import type { Marker } from "#shared";
import { markedCode } from "./shared/marked-code.js";
import { runStubbed } from "./shared/stubbed-run.js";
import { type HeadTests, headTests } from "./shared/test-batches.js";

const NAME = "proof-pseudo-tested";

const skipped = (why: string) => ({ not_checked: [{ what: "pseudo-tested code", why }] });

function pseudoTested({ file, starts }: Marker): Finding {
  const message = `The new tests still pass when the body of ${starts?.name || "this function"} is removed.`;
  const fix = "Assert on what it returns or does.";
  return finding("pseudo_tested", "review", message, { check: NAME, file, line: starts?.line, fix });
}

function judge(
  { run, marks }: Trace,
  markers: Marker[],
  { failing }: HeadTests,
): { findings?: Finding[]; not_checked?: NotChecked[] } | undefined {
  const entered = markers.filter(({ id, starts }) => starts?.isNew && !starts.exemption && marks.includes(id));
  // A stub that makes the tests crash or hang has been noticed.
  if (run.state !== "ran")
    return entered.length > 0 ? undefined : skipped(`with stubs, the project ${describeRun(run)}`);
  const isNoticed = run.tests.some(({ id, status }) => status === "failed" && !failing.some((old) => old.id === id));
  if (isNoticed) return undefined;
  const intact = entered.find(({ starts }) => !starts?.isStubbed);
  if (intact) return skipped(`the tests may check ${intact.starts?.name}, whose body can't be replaced`);
  return { findings: entered.map(pseudoTested) };
}

export default {
  name: NAME,
  apiVersion: 1,
  description: "Replaces the bodies of the new functions with stubs. A new test must then fail.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise(NAME, async (examination) => {
      const results = examination.whole ? await examination.results() : undefined;
      if (!results?.isSound) return undefined;
      const code = await markedCode(forge, examination);
      if (code.markers.length === 0) return undefined;
      const tests = await headTests(examination, results);
      const stubbed = await runStubbed(examination, code, tests);
      return stubbed && judge(stubbed, code.markers, tests);
    });
  },
} satisfies Plugin;
