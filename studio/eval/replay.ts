import { join } from "node:path";
import { UsageError } from "forge-agent";
import type { Recordings } from "forge-agent/api";
import { findConfig } from "#config";
import { Consent, findPermissionsIn, type Session } from "#internal";
import { messageOf, splitNul } from "#kernel";
import { projectFolder } from "#shared";
import { builtins } from "../../plugins/builtins.js";
import { withTemporaryCheckout } from "../../plugins/workspace/worktrees/temporary-checkout.js";
import { type Call, countOption, textOption } from "../cli/call.js";
import type { CommandBudget } from "./budget.js";
import { percent, REPLAYED, Replayed, readThreshold } from "./gate.js";
import type { Report } from "./suite.js";
import { AGENT_FILES, commitFolder, withTaskRepository } from "./task-repository.js";

const DEFAULT_LIMIT = 100;

interface Replay {
  /** The commit whose prompts and models are tried. */
  against: string;
  shadow: boolean;
  threshold: number;
  exchanges: ReturnType<Recordings["decisions"]>;
  uncommitted: string[];
  /** A warning about the uncommitted files, or "". */
  note: string;
}

interface Comparison {
  compared: number;
  differences: { time: string; role: string; epic?: string; was?: string; now: string }[];
  /** Why it ended early. */
  stopped?: string;
}

/** Validates a replay's inputs, and returns the function that runs it. */
export async function prepareReplay(call: Call, user: Session): Promise<(budget: CommandBudget) => Promise<Report>> {
  const { forge } = user;
  const threshold = readThreshold(call, forge.home);
  const shadow = call.options.shadow === true;
  const limit = countOption(call, "limit") ?? DEFAULT_LIMIT;
  if (limit === 0) throw new UsageError("--limit takes a number above 0.");
  const against = await forge.repository.resolve(textOption(call, "against") ?? "HEAD");
  const recordings = await forge.use("recordings");
  const exchanges = recordings.decisions(limit);
  if (exchanges.length === 0)
    throw new UsageError(
      `${recordings.folder} has no recorded decisions to replay. Set features.record_llm to true, and run some epics or \`forge canary --save-baseline\`.`,
    );
  const uncommitted = against === (await forge.repository.resolve("HEAD")) ? await listUncommittedAgentFiles(user) : [];
  const note =
    uncommitted.length > 0 ? `Only what is committed is replayed. Commit ${uncommitted.join(", ")} first.` : "";

  const replay = { against, shadow, threshold, exchanges, uncommitted, note };
  return async (budget) => {
    const comparison = await compareDecisions(call, user, replay, budget);
    return recordReplay(user, replay, comparison, budget);
  };
}

/** Asks the commit's agent for each recorded decision again. */
async function compareDecisions(
  call: Call,
  user: Session,
  { against, exchanges, note }: Replay,
  budget: CommandBudget,
): Promise<Comparison> {
  const comparison: Comparison = { compared: 0, differences: [] };
  await withAgentAt(user, against, budget, async ({ forge: candidate }) => {
    const player = await candidate.use("recordings");
    const context = { signal: call.signal, emit: candidate.emit };
    for (const exchange of exchanges) {
      comparison.stopped = budget.stopReason();
      if (comparison.stopped) return;
      const { time, epic, turn, decision: was } = exchange;
      const { decision: now = "no decision", usage } = await player.replay(exchange, context);
      budget.charge(usage);
      comparison.compared++;
      if (now !== was) comparison.differences.push({ time, role: turn.role, epic, was, now });
    }
  }).catch((error: unknown) => {
    call.signal.throwIfAborted();
    if (error instanceof UsageError) throw new UsageError(`At ${against.slice(0, 10)}: ${error.message} ${note}`);
    comparison.stopped = messageOf(error);
  });
  return comparison;
}

/** Adds the replay to the journal, and returns its report. */
function recordReplay({ forge }: Session, replay: Replay, comparison: Comparison, budget: CommandBudget): Report {
  const { against, shadow, threshold, exchanges, uncommitted, note } = replay;
  const { compared, differences, stopped } = comparison;
  const run: Replayed = { against, shadow, complete: !stopped, compared, agreed: compared - differences.length };
  forge.addEvent(REPLAYED, Replayed);
  forge.emit({ type: REPLAYED, ...run });
  const agreement = compared > 0 ? run.agreed / compared : 0;
  const passed = run.complete && agreement >= threshold;
  const verdict = passed ? "The replay passes." : `The replay fails${shadow ? ", in shadow only" : ""}.`;
  const text = [
    ...differences.map(({ time, role, was, now }) => `${time}  ${role}: was "${was}", now "${now}"`),
    stopped && `Stopped with ${exchanges.length - compared} left: ${stopped}`,
    `${run.agreed} of ${compared} decisions agree at ${against.slice(0, 10)}: ${percent(agreement)}, and ${percent(threshold)} is needed.`,
    `${verdict} Cost: ${budget.text}.`,
    note,
  ];
  const facts = { passed, ...run, agreement, threshold, stopped, usd: budget.usd, differences, uncommitted };
  return { ok: passed || shadow, ...facts, text: text.filter(Boolean).join("\n") };
}

/** Opens Forge with the prompts, models and providers of a commit, and none of its plugins. */
function withAgentAt(user: Session, commit: string, budget: CommandBudget, work: (session: Session) => Promise<void>) {
  return withTemporaryCheckout(user.forge.repository, commit, async (top) => {
    const consent = new Consent(user.forge.repository, { allowCommand: `forge config allow --base ${commit}` });
    const found = await findConfig(projectFolder(user.forge, top), top, consent);
    const { agents, providers, rate_limits } = Object(found.document.data);
    await consent.require(findPermissionsIn({ providers }, builtins, found.home), user.forge.home);
    const overrides = { ...budget.overrides, agents, providers, rate_limits };
    return withTaskRepository(
      user,
      { seed: (empty) => commitFolder(empty, "Start"), agentFrom: found.home, overrides },
      work,
    );
  });
}

/** A replay reads only committed files. Without a warning, an edited prompt would seem to agree. */
async function listUncommittedAgentFiles({ forge, project }: Session): Promise<string[]> {
  const paths = [...AGENT_FILES.map((path) => join(forge.home, path)), project.configFile ?? []].flat();
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored"];
  const changed = await forge.repository.git([...status, "--", ...paths]);
  return splitNul(changed).map((line) => line.slice("XY ".length));
}
