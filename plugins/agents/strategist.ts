import {
  clip,
  EPICS_VIEW,
  type Epic,
  EpicStopped,
  type Forge,
  type Plugin,
  readTree,
  setting,
  type TapContext,
} from "forge-agent";
import { z } from "zod";
import { teamLevel } from "./level.js";

const COOL_DOWN = setting(
  "strategist.cool_down",
  z.number().nonnegative().default(600).describe("Seconds for which an epic that ended in an error goes last."),
);

const Advice = z.object({
  order: z.array(z.coerce.string()),
  incoherent: z.array(z.object({ id: z.coerce.string(), why: z.string() })).default([]),
});
const DESIGN_DOC = /(^|\/)(design|architecture|roadmap|vision)\.md$/i;
const EPICS_SHOWN = 20;

export default {
  name: "strategist",
  apiVersion: 1,
  description:
    "Orders the ready epics by priority, cool-down, what waits on them, the design docs and lessons; and stops one that contradicts itself.",
  needs: ["models"],
  settings: [COOL_DOWN],
  apply(forge) {
    const statuses = forge.view(EPICS_VIEW);
    // One answer orders many epics, so that small work doesn't pay for a call each.
    let order: string[] = [];
    const doubts = new Map<string, string>();
    let target = "HEAD";
    forge.onStart((run) => {
      target = `refs/heads/${run.target}`;
    });

    forge.hooks.select.tapPromise("strategist", async (ready, context) => {
      const isCooling = ({ id }: Epic) => {
        const row = statuses.get(id);
        return Number(row?.state === "error" && Date.now() - Date.parse(row.since) < forge.setting(COOL_DOWN) * 1000);
      };
      const sorted = ready.toSorted((a, b) => isCooling(a) - isCooling(b));
      const [first] = sorted;
      const tied = sorted
        .filter((epic) => epic.priority === first?.priority && isCooling(epic) === isCooling(first))
        .slice(0, EPICS_SHOWN);
      const level = await teamLevel(forge);
      const isWorthAsking = level === "strict" || (level === "standard" && tied.length > 2);
      if (first && isWorthAsking && !tied.some(({ id }) => order.includes(id))) {
        const advice = await advise(forge, tied, target, context);
        order = [...(advice?.order ?? []), ...tied.map(({ id }) => id)];
        for (const { id, why } of advice?.incoherent ?? []) doubts.set(id, why);
      }
      const place = ({ id }: Epic) => (order.includes(id) ? order.indexOf(id) : order.length);
      return [...tied.toSorted((a, b) => place(a) - place(b)), ...sorted.filter((epic) => !tied.includes(epic))];
    });

    forge.hooks.plan.tap({ name: "strategist", stage: -100 }, ({ epic }) => {
      const why = doubts.get(epic.id);
      doubts.delete(epic.id);
      // A person who requeued it has heard this already.
      const wasTold = [...forge.journal.events({ epic: epic.id })].some(
        ({ cause }) => cause === "strategist.incoherent",
      );
      if (why && !wasTold)
        throw new EpicStopped({
          kind: "escalated",
          cause: "strategist.incoherent",
          message: `The epic doesn't hold together: ${why}`,
          advice: `Reword it, or have it built as it stands with \`forge requeue ${epic.id}\`.`,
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
  const sections = [
    {
      title: "Ready epics",
      text: epics
        .map(
          ({ id, title, description, acceptance }) =>
            `- ${id}: ${clip([title, description, ...acceptance].join(" "), 600)}`,
        )
        .join("\n"),
    },
    ...(await tree.readAll(docs)).map((text, index) => ({ title: docs[index] ?? "", text: clip(text ?? "", 3000) })),
  ];
  // Advice is optional: a provider that is down shows when the epic's own calls fail.
  return (await forge.use("models"))
    .ask({ role: "strategist", prompt: { commit, sections }, schema: Advice }, context)
    .catch(() => undefined);
}
