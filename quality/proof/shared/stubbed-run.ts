import type { Examination } from "forge-agent";
import type { Trace } from "#kernel";
import { redTests } from "../red-to-green.js";
import type { MarkedCode } from "./marked-code.js";
import { needsTests } from "./needs-tests.js";
import { type HeadTests, select } from "./test-batches.js";

/**
 * Runs the new tests with the new functions stubbed. Undefined if that would show nothing: it takes a feature or a fix,
 * with a test that failed on the base only for a missing name, and a new function that the new tests name.
 */
export function runStubbed(examination: Examination, code: MarkedCode, tests: HeadTests): Promise<Trace | undefined> {
  return examination.shared("stubbed-run", async () => {
    const isNamed = code.markers.some(({ starts }) => starts?.isStubbed && starts.isNamedByTests);
    if (!needsTests(examination.demands.kind) || !isNamed) return undefined;
    if (!(await redTests(examination)).some(({ weak }) => weak)) return undefined;
    const { suiteSeconds = 0 } = (await examination.passed()) ?? {};
    // A stub may well make a loop run for ever.
    return examination.trace({ edits: code.stubs, only: select(tests.fresh, tests) }, 30 + 3 * suiteSeconds);
  });
}
