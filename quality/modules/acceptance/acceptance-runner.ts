import { join, relative } from "node:path";
import { clip, type FindingInput, type Forge, landedEpics, type Plugin, type Proven } from "forge-agent";
import { withinTokens } from "forge-agent/kit";
import { play } from "./play.js";
import { ACCEPTANCE_FILE, type Acceptance, isFilled, readAcceptance, type Scenario } from "./scenarios.js";

const PROMPT_TOKENS = 500;

const fromTop = (forge: Forge, path: string) => relative(forge.repository.root, join(forge.home, path));

async function dueFor(forge: Forge, { epic, base }: Proven, scenarios: readonly Scenario[]): Promise<Scenario[]> {
  const isOwn = (scenario: Scenario) => scenario.epic === undefined || scenario.epic === epic.id;
  const landed = scenarios.every(isOwn) ? undefined : await landedEpics(forge.repository, base);
  return scenarios.filter((scenario) => isOwn(scenario) || landed?.has(scenario.epic ?? ""));
}

function playAll(
  forge: Forge,
  { setup, scenarios }: Acceptance,
  commit: string,
  signal: AbortSignal,
): Promise<FindingInput[]> {
  return forge.withSite({ purpose: "acceptance", commit, ready: true, signal }, async (site) => {
    const [cwd, seconds] = [join(site.root, fromTop(forge, ".")), forge.secondsFor("test")];
    const readied = setup ? await site.run(setup, { cwd, seconds, lingerUntil: site.closed }) : undefined;
    if (readied && readied.exitCode !== 0) {
      const message = `The scenarios' set-up, \`${setup}\`, fails. Make it work.`;
      return [
        { code: "scenario_setup_failed", severity: "fail", message, evidence: clip(readied.output.trim(), 2000) },
      ];
    }
    const findings: (FindingInput | undefined)[] = [];
    for (const scenario of scenarios) findings.push(await play(scenario, site, cwd, seconds));
    return findings.filter((finding) => finding !== undefined);
  });
}

const describe = ({ name, epic: _, ...demands }: Scenario): string =>
  `- ${name}: ${JSON.stringify(demands, (_key, value) => (typeof value === "object" && Object.keys(value).length === 0 ? undefined : value))}`;

export default {
  name: "acceptance-runner",
  apiVersion: 1,
  description: "Runs the scenarios of ACCEPTANCE.yaml on each epic's combined tree.",
  apply(forge) {
    forge.onStart(() => readAcceptance(forge.home));
    forge.hooks.prompt.tap("acceptance-runner", ({ role, epic, sections }) => {
      if (!epic || !["decomposer", "worker"].includes(role)) return;
      const own = readAcceptance(forge.home).scenarios.filter(
        (scenario) => isFilled(scenario) && (scenario.epic ?? epic.id) === epic.id,
      );
      const text = withinTokens(own.map(describe), PROMPT_TOKENS);
      sections.push({ title: `Scenarios that the finished epic must pass (leave ${ACCEPTANCE_FILE} as it is)`, text });
    });
    forge.hooks.review.tapPromise("acceptance-runner", async (proven, { signal }) => {
      const acceptance = readAcceptance(forge.home);
      const due = await dueFor(forge, proven, acceptance.scenarios);
      const scenarios = due.filter(isFilled);
      const findings =
        scenarios.length > 0 ? await playAll(forge, { ...acceptance, scenarios }, proven.commit, signal) : [];
      const file = fromTop(forge, ACCEPTANCE_FILE);
      if (proven.change.files.some(({ path }) => path === file))
        findings.push({
          code: "scenarios_changed",
          severity: "review",
          message: `The change edits ${ACCEPTANCE_FILE}, which judges it and later epics. Leave that file as it was.`,
          file,
        });
      const not_checked = due
        .filter((scenario) => !isFilled(scenario))
        .map(({ name }) => ({
          what: `the scenario "${name}"`,
          why: `it is unfilled: give it \`run\` and an expectation in ${ACCEPTANCE_FILE}`,
        }));
      return { findings, not_checked };
    });
  },
} satisfies Plugin;
