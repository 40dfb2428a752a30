import { type Change, clip, type Epic, type Forge } from "forge-agent";
import { codeFence, type ModelContext } from "forge-agent/api";
import { z } from "zod";
import { TestRuling } from "#shared";
import { askInConfidence } from "./ask.js";
import { withoutWorkersLines } from "./blind.js";

/** A worker is shown the reason, so it has room for one example and not for the tests. */
const REASON_LENGTH = 500;
const OUTPUT_LENGTH = 2000;

const Answer = z.object({ rulings: z.array(TestRuling.extend({ test: z.coerce.number() })) });

/** A generated test that fails on a change. */
export interface Failure {
  id: string;
  message?: string;
  file: { path: string; content: string };
  /** What else the arbiter should know of it. */
  remark?: string;
}

/** Has the arbiter rule on each failure. It sees the task, the base, the test and the result: never the change. */
export async function ruleOnFailures(
  forge: Forge,
  { task, base, change }: { task: Epic; base: string; change: Change },
  failures: Failure[],
  context: ModelContext,
): Promise<(TestRuling | undefined)[]> {
  if (failures.length === 0) return [];
  const describe = ({ id, message = "", file, remark = "" }: Failure, index: number) => {
    const output = clip(withoutWorkersLines(message, change), OUTPUT_LENGTH);
    return `${index + 1}. ${id}, in ${file.path}. ${remark}\n${codeFence(output)}`;
  };
  const files = [...new Set(failures.map(({ file }) => file))];
  const sections = [
    ...files.map(({ path, content }) => ({ title: path, text: codeFence(content) })),
    { title: "Failures", text: failures.map(describe).join("\n\n") },
  ];
  const prompt = { epic: task, commit: base, base, sections };
  const answer = await askInConfidence(forge, { role: "test-arbiter", prompt, schema: Answer }, context);
  return failures.map((_, index) => {
    const ruling = answer?.rulings.find(({ test }) => test === index + 1);
    return ruling && { verdict: ruling.verdict, reason: clip(ruling.reason.trim(), REASON_LENGTH) };
  });
}
