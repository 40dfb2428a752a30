import { clip, type Epic, EpicStopped, type Forge, type Plugin, readTree, setting, type TapContext } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";
import { getTeamLevel } from "./team.js";

const COOL_DOWN = setting(
  "strategist.cool_down",
  z.number().nonnegative().default(600).describe("Seconds for which an epic that ended in an error goes last."),
);

const Advice = z.object({
  order: z.array(z.coerce.string()),
  incoherent: z.array(z.object({ id: z.coerce.string(), why: z.string() })).default([]),
});
const DESIGN_DOC = /(^|\/)(design|architecture|roadmap|vision)\.md$/i;
const MAX_EPICS_IN_PROMPT = 20;

/**
 * When each epic that is currently in an error entered it. Other epics have no row, so a long backlog costs nothing.
 */
const ERRORS: ViewDefinition<string> = {
  name: "strategist_errors",
  version: 1,
  keys: ({ type, epic }) => (epic && ["epic_outcome", "epic_requeued", "epic_queued"].includes(type) ? [epic] : []),
  reduce: (_, { kind, time }) => (kind === "error" ? time : undefined),
};

export default {
  name: "strategist",
  apiVersion: 1,
  description:
    "Orders the ready epics by priority, cool-down, the design docs and lessons; and stops one that contradicts itself.",
  needs: ["models"],
  settings: [COOL_DOWN],
  apply(forge) {
    const errors = forge.view(ERRORS);
    // One answer orders many epics, so that small work doesn't pay for a call each.
    let order: string[] = [];
    const incoherentEpics = new Map<string, string>();
    let target = "HEAD";
    forge.onStart((run) => {
      target = `refs/heads/${run.target}`;
    });

    forge.hooks.select.tapPromise("strategist", async (ready, context) => {
      const since = Date.now() - forge.setting(COOL_DOWN) * 1000;
      const cooling = new Set(errors.entries().flatMap(([id, time]) => (Date.parse(time) > since ? id : [])));
      const sorted = ready.toSorted((a, b) => Number(cooling.has(a.id)) - Number(cooling.has(b.id)));
      const [first] = sorted;
      if (!first) return undefined;
      const tied = sorted
        .filter(({ id, priority }) => priority === first.priority && cooling.has(id) === cooling.has(first.id))
        .slice(0, MAX_EPICS_IN_PROMPT);
      const shown = tied.map(({ id }) => id);
      const level = await getTeamLevel(forge);
      const isWorthAsking = level === "strict" || (level === "standard" && tied.length > 2);
      if (isWorthAsking && !shown.some((id) => order.includes(id))) {
        const advice = await advise(forge, tied, target, context);
        // Ignore any epic that the model wasn't shown.
        order = [...(advice?.order ?? []).filter((id) => shown.includes(id)), ...shown];
        for (const { id, why } of advice?.incoherent ?? []) if (shown.includes(id)) incoherentEpics.set(id, why);
      }
      const position = ({ id }: Epic) => (order.includes(id) ? order.indexOf(id) : order.length);
      return [...tied.toSorted((a, b) => position(a) - position(b)), ...sorted.filter((epic) => !tied.includes(epic))];
    });

    forge.hooks.plan.tap({ name: "strategist", stage: STAGE.plan.context }, ({ epic }) => {
      const why = incoherentEpics.get(epic.id);
      if (!incoherentEpics.delete(epic.id)) return;
      // A person who requeued it has already seen this.
      const wasReported = [...forge.journal.events({ epic: epic.id })].some(
        ({ cause }) => cause === "strategist.incoherent",
      );
      if (!wasReported)
        throw new EpicStopped({
          kind: "escalated",
          cause: "strategist.incoherent",
          message: `The epic contradicts itself: ${why}`,
          advice: `Reword it, or build it unchanged with \`forge requeue ${epic.id}\`.`,
        });
    });
  },
} satisfies Plugin;

async function advise(
  forge: Forge,
  epics: Epic[],
  target: string,
  context: TapContext,
): Promise<z.infer<typeof Advice> | undefined> {
  const commit = await forge.repository.resolve(target);
  const tree = await readTree(forge.repository, commit);
  const docs = tree.paths.filter((path) => DESIGN_DOC.test(path)).slice(0, 3);
  const lines = epics.map(
    ({ id, title, description, acceptance }) => `- ${id}: ${clip([title, description, ...acceptance].join(" "), 600)}`,
  );
  const titles = epics.map(({ title }) => title).join("\n");
  const lessons = forge.has("memory") ? (await forge.use("memory")).lessons(titles) : [];
  const sections = [
    { title: "Ready epics", text: lines.join("\n") },
    { title: "Lessons from this project's past", text: lessons.map(({ text }) => `- ${text}`).join("\n") },
    ...(await tree.readAll(docs)).map((text, index) => ({ title: docs[index] ?? "", text: clip(text ?? "", 3000) })),
  ];
  // Advice is optional: a provider that is down shows when the epic's own calls fail.
  return (await forge.use("models"))
    .ask({ role: "strategist", prompt: { commit, sections }, schema: Advice }, context)
    .catch(() => undefined);
}
