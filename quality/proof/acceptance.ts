import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Conclusion, clip, type FindingInput, type Forge, type Plugin } from "forge-agent";
import { withinTokens } from "forge-agent/api";
import { yamlNames } from "#config";
import { readHistory } from "#kernel";
import { projectFolder } from "#shared";
import { runScenario } from "./shared/run-scenario.js";
import {
  ACCEPTANCE_FILE,
  type Acceptance,
  acceptanceAtStart,
  isFilled,
  readAcceptance,
  type Scenario,
} from "./shared/scenarios.js";

const PROMPT_TOKENS = 500;

async function selectScenarios(
  forge: Forge,
  { epic, base }: Conclusion,
  scenarios: readonly Scenario[],
): Promise<Scenario[]> {
  const isOwn = (scenario: Scenario) => scenario.epic === undefined || scenario.epic === epic;
  const landed = scenarios.every(isOwn) ? undefined : (await readHistory(forge.repository, base)).landed;
  return scenarios.filter((scenario) => isOwn(scenario) || landed?.has(scenario.epic ?? ""));
}

function runScenarios(
  forge: Forge,
  { setup, scenarios }: Acceptance,
  { inWorktree }: Conclusion,
): Promise<FindingInput[]> {
  return inWorktree("head", ["scenarios", setup, scenarios], async (site) => {
    const cwd = projectFolder(forge, site.root);
    const seconds = forge.secondsFor("test");
    const prepared = setup ? await site.run(setup, { cwd, seconds, lingerUntil: site.closed }) : undefined;
    if (prepared && prepared.exitCode !== 0) {
      const message = `The scenarios' set-up, \`${setup}\`, fails. Fix the error in its output.`;
      return [
        { code: "scenario_setup_failed", severity: "fail", message, evidence: clip(prepared.output.trim(), 2000) },
      ];
    }
    const findings: (FindingInput | undefined)[] = [];
    for (const scenario of scenarios) findings.push(await runScenario(scenario, site, cwd, seconds));
    return findings.filter((finding) => finding !== undefined);
  });
}

async function acceptanceAtBase(forge: Forge, { base, change }: Conclusion, signal: AbortSignal): Promise<Acceptance> {
  if (!yamlNames(join(projectFolder(forge), ACCEPTANCE_FILE)).some(change.base.has)) return { scenarios: [] };
  // Nothing is run there.
  const request = { purpose: "read", commit: base, isolation: "none", signal };
  return forge.withSite(request, async ({ root }) => readAcceptance(projectFolder(forge, root)));
}

const unlessEmpty = (_key: string, value: unknown) =>
  isDeepStrictEqual(value, []) || isDeepStrictEqual(value, {}) ? undefined : value;
const describe = ({ name, epic: _, ...demands }: Scenario) => `- ${name}: ${JSON.stringify(demands, unlessEmpty)}`;

/** A file that is half saved has changed too. */
function hasChanged(home: string, acceptance: Acceptance): boolean {
  try {
    return !isDeepStrictEqual(readAcceptance(home), acceptance);
  } catch {
    return true;
  }
}

export default {
  name: "acceptance-runner",
  apiVersion: 1,
  description: "Runs the scenarios of ACCEPTANCE.yaml on the tree that lands.",
  apply(forge) {
    const loadAcceptance = acceptanceAtStart(forge);
    forge.hooks.prompt.tap("acceptance-runner", ({ role, epic, sections }) => {
      if (!epic || !["decomposer", "worker"].includes(role)) return;
      const own = loadAcceptance().scenarios.filter(
        (scenario) => isFilled(scenario) && (scenario.epic ?? epic.id) === epic.id,
      );
      const text = withinTokens(own.map(describe), PROMPT_TOKENS);
      sections.push({ title: `Scenarios that the finished epic must pass (leave ${ACCEPTANCE_FILE} as it is)`, text });
    });
    let hasEngine = false;
    forge.onStart(() => {
      hasEngine = true;
    });
    forge.hooks.conclude.tapPromise("acceptance-runner", async (conclusion, { signal }) => {
      if (
        !conclusion.whole ||
        conclusion.findings().some(({ check, severity }) => check === "proof" && severity === "fail")
      )
        return undefined;
      // Outside a run, the checkout may be the very change that is judged.
      const acceptance = hasEngine ? loadAcceptance() : await acceptanceAtBase(forge, conclusion, signal);
      const selected = await selectScenarios(forge, conclusion, acceptance.scenarios);
      const scenarios = selected.filter(isFilled);
      const findings = scenarios.length > 0 ? await runScenarios(forge, { ...acceptance, scenarios }, conclusion) : [];
      const names = yamlNames(join(projectFolder(forge), ACCEPTANCE_FILE));
      const file = conclusion.change.files.find(({ path }) => names.includes(path))?.path;
      if (file)
        findings.push({
          code: "scenarios_changed",
          severity: "review",
          message: `The change edits ${ACCEPTANCE_FILE}, which judges it and later epics. Leave that file as it was.`,
          file,
        });
      const not_checked = selected
        .filter((scenario) => !isFilled(scenario))
        .map(({ name }) => ({
          what: `the scenario "${name}"`,
          why: `it is unfilled: give it \`run\` and an expectation in ${ACCEPTANCE_FILE}`,
        }));
      if (hasEngine && hasChanged(forge.home, acceptance))
        not_checked.push({
          what: `the edits to ${ACCEPTANCE_FILE}`,
          why: "they came after this run started: restart Forge to use them",
        });
      return { findings, not_checked };
    });
  },
} satisfies Plugin;
