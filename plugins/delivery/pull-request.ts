import { EpicStopped, type Forge, messageOf, type Plugin, setting, Unavailable, UsageError } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { EPIC_TRAILER, EPICS_VIEW } from "#kernel";
import { receiptMarkdown, sanitizeLine, shorten } from "#shared";
import { connect, GITHUB, TOKEN_VARIABLES } from "./github.js";
import { openRemote } from "./remote.js";

const DELIVERY = setting(
  "delivery",
  z.enum(["local", "pr"]).default("local").describe("Merge here, or push and open a GitHub pull request."),
  { why: "pushes and opens pull requests in your name" },
);

const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  head: z.object({ ref: z.string(), repo: z.object({ owner: z.object({ login: z.string() }) }).nullish() }),
});
/** GitHub's limit is 65,536 characters. */
const BODY_LIMIT = 60_000;
const TITLE_LIMIT = 200;
const FETCH_INTERVAL_MS = 60_000;

export default {
  name: "pull-request",
  apiVersion: 1,
  description: "With `delivery: pr`, pushes the proven branch and its receipt, and opens a pull request.",
  settings: [DELIVERY, GITHUB],
  readsVariables: /^(GITHUB|GH)_/,
  apply(forge) {
    if (forge.setting(DELIVERY) !== "pr") return;
    for (const name of TOKEN_VARIABLES) forge.addSecret(name);
    forge.addEvent(
      "pull_request_open",
      z.object({ url: z.string() }).describe("An epic was skipped, because another clone has opened its pull request."),
    );
    let open = new Map<string, string>();
    let fetchTimer: NodeJS.Timeout | undefined;
    const stopFetching = () => clearInterval(fetchTimer);
    forge.onClose(stopFetching);

    forge.onStart(async ({ target, signal, dryRun }) => {
      try {
        open = await listOpenPulls(forge, target, signal);
        if (dryRun) return;
        await openRemote(forge).pull(target);
        await openRemote(forge).syncReceipts();
      } catch (error) {
        throw error instanceof Unavailable || error instanceof EpicStopped ? new UsageError(messageOf(error)) : error;
      }
      // A fetch that fails is made again a minute later.
      const follow = () => Promise.allSettled([openRemote(forge).pull(target)]);
      stopFetching();
      fetchTimer = setInterval(follow, FETCH_INTERVAL_MS).unref();
    });

    // A fresh clone has no journal, and knows an open pull request by its branch.
    const statuses = forge.view(EPICS_VIEW);
    const reported = new Set<string>();
    forge.hooks.select.tap({ name: "pull-request", stage: STAGE.select.pullRequests }, (ready, { emit }) =>
      ready.filter(({ id }) => {
        const url = open.get(`forge/${id}`);
        if (!url || statuses.get(id)) return true;
        if (!reported.has(id)) emit({ type: "pull_request_open", epic: id, url, notice: `waits at ${url}` });
        reported.add(id);
        return false;
      }),
    );

    forge.hooks.merge.tapPromise("pull-request", async ({ epic, target, branch, commit, receipt }, { signal }) => {
      const github = await connect(forge, signal, { needsToken: true });
      await openRemote(forge).pushBranch(branch, commit);
      await openRemote(forge).syncReceipts();
      const text = {
        title: shorten(sanitizeLine(epic.title), TITLE_LIMIT),
        // Only the end is cut: to cut the middle could open a fence, and turn a runner's output into Markdown.
        body: `${shorten(receiptMarkdown(receipt), BODY_LIMIT)}\n\n${EPIC_TRAILER}: ${epic.id}`,
      };
      const [known] = await github.list(
        `pulls?${new URLSearchParams({ state: "open", head: `${github.owner}:${branch}`, base: target })}`,
        Pull,
      );
      const pull = await (known
        ? github.send("PATCH", `pulls/${known.number}`, Pull, text)
        : github.send("POST", "pulls", Pull, { ...text, head: branch, base: target }));
      return { kind: "pending", url: pull.html_url };
    });

    // A squashed commit gets its own receipt.
    forge.hooks.learn.tapPromise("pull-request", async ({ receipt }) => receipt && openRemote(forge).syncReceipts());
  },
} satisfies Plugin;

/** The address of each open pull request from this repository's own branches, by branch. */
async function listOpenPulls(forge: Forge, target: string, signal: AbortSignal): Promise<Map<string, string>> {
  const github = await connect(forge, signal, { needsToken: true });
  const pulls = await github.list(
    `pulls?${new URLSearchParams({ state: "open", base: target, per_page: "100" })}`,
    Pull,
  );
  const own = pulls.filter(
    ({ head }) => (head.repo?.owner.login ?? github.owner).toLowerCase() === github.owner.toLowerCase(),
  );
  return new Map(own.map(({ head, html_url }) => [head.ref, html_url]));
}
