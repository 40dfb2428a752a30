import { type Command, clip, type ProcessResult } from "forge-agent";
import type { z } from "zod";
import { parseJson } from "#kernel";
import type { AgentFailure, AgentSession } from "./agent.js";

const MAX_LINE_LENGTH = 20_000_000;

/**
 * Runs an agent that takes its prompt on standard input and prints JSON lines. Lines that don't fit the schema are
 * skipped.
 */
export async function runJsonLines<Line>(
  session: AgentSession,
  { command, schema }: { command: Command; schema: z.ZodType<Line> },
  onLine: (line: Line) => void,
): Promise<ProcessResult> {
  let rest = "";
  const onStdout = (text: string) => {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (rest.length > MAX_LINE_LENGTH) rest = "";
    for (const line of lines) {
      const { success, data } = schema.safeParse(parseJson(line));
      if (success) onLine(data);
    }
  };
  const result = await session.run(command, { input: session.prompt, onStdout });
  onStdout("\n");
  return result;
}

/** For an agent that ended without saying how. */
export const describeCrash = ({ exitCode, stderr }: ProcessResult): AgentFailure => ({
  message: `it exited with ${exitCode ?? "a signal"} before it had finished. ${clip(stderr.trim(), 1500)}`,
  notFound: exitCode === 127,
});
