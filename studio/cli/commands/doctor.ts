import { accessSync, constants, mkdirSync, statfsSync } from "node:fs";
import type { Run } from "forge-agent";
import type { Session } from "#internal";
import { messageOf } from "#kernel";
import { counted, describeFailures, excerptEvidence, resolveWorkFolder, someOf } from "#shared";
import type { Call } from "../call.js";
import { colorize, indent, sanitizeText } from "../terminal.js";
import { tryLinters } from "./doctor-linters.js";
import { modelChecks } from "./doctor-models.js";

const MIN_FREE_GB = 1;

/** A check's message. `warning` means that Forge can run, but will skip something that the project configures. */
type CheckResult = string | { message: string; warning: boolean };
type Check = () => CheckResult | Promise<CheckResult>;
type CheckReport = { name: string; ok: boolean; message: string; warning?: boolean };

/** Each check returns what it found, or throws an error that says how to fix the problem. */
export async function run(call: Call): Promise<number> {
  const checks: CheckReport[] = [];
  const runCheck = async (name: string, check: Check): Promise<boolean> => {
    const report = await toReport(name, check);
    checks.push(report);
    if (!call.options.json) call.printStyled(undefined, formatReport(report));
    return report.ok;
  };
  let session: Session | undefined;
  await runCheck("config", async () => {
    session = await call.open();
    return session.project.configFile ?? "none, so the defaults apply";
  });
  if (session) {
    for (const [name, check] of projectChecks(session, call)) {
      const passed = await runCheck(name, check);
      // The remaining checks need a repository.
      if (!passed && name === "repository") break;
    }
    for (const [name, check] of await modelChecks(session.forge, call.signal)) await runCheck(name, check);
  }
  const ok = checks.every((check) => check.ok);
  call.print({ ok, checks }, "");
  return ok ? 0 : 1;
}

async function toReport(name: string, check: Check): Promise<CheckReport> {
  try {
    const result = await check();
    return { name, ok: true, ...(typeof result === "string" ? { message: result } : result) };
  } catch (error) {
    return { name, ok: false, message: messageOf(error) };
  }
}

function formatReport({ name, ok, warning, message }: CheckReport): string {
  const passed = warning ? colorize("yellow", "warning") : colorize("green", "ok     ");
  const status = ok ? passed : colorize("red", "problem");
  return `${status}  ${name.padEnd(10)} ${indent(sanitizeText(message), " ".repeat(20)).trimStart()}`;
}

function* projectChecks(session: Session, { signal, options }: Call): Generator<[string, Check]> {
  const { forge } = session;
  const tip = async () => forge.repository.resolve(`refs/heads/${await session.target()}`);
  yield ["backlog", () => counted(session.backlog().length, "epic")];
  yield ["repository", async () => `${forge.repository.root}, landing on ${await session.target()}`];
  yield ["folders", () => checkDiskSpace(resolveWorkFolder(forge.cache.folder))];
  yield [
    "journal",
    () =>
      `${counted(forge.journal.lastSeq, "event")}${session.engine() ? `; an engine is running (process ${session.engine()})` : ""}`,
  ];
  yield ["sandbox", async () => (await forge.use(`isolation.${forge.config.isolation}`)).name];
  yield [
    "tools",
    async () => {
      const parts = await forge.toolsOf({
        commit: await tip(),
        signal,
      });
      if (parts.length === 0)
        throw new Error("No supported project was detected. Set project.language, or project.commands.test.");
      const lines = parts.flatMap(({ path, language, tools: { needs, ...versions } }) => [
        `${language} in ${path}: ${Object.entries(versions).map(formatVersion).join("; ") || "its own command"}`,
        ...(needs ? [`${needs}.`] : []),
      ]);
      return { message: lines.join("\n"), warning: lines.length > parts.length };
    },
  ];
  yield ["linters", async () => tryLinters(forge, await tip(), signal)];
  yield [
    "worker",
    async () => {
      const refusals = await session.tryStart(signal);
      if (refusals.length > 0) throw new Error([...new Set(refusals.map(({ message }) => message))].join("\n"));
      return `${forge.config.worker_runtime}: ready.`;
    },
  ];
  if (!options.baseline) return;
  yield [
    "baseline",
    async () => {
      const commit = await tip();
      const projects = await forge.listProjects({ commit, signal, recipes: "choose" });
      const recipes = projects.flatMap(({ path, recipe }) =>
        recipe ? `The commands for ${path} come from ${recipe}.` : [],
      );
      const runs = await forge.runTests({ commit, signal });
      const warning = runs.some(({ tests }) => tests.some(({ status }) => status === "failed"));
      return { message: [...runs.map(describeBaseline), ...recipes].join("\n"), warning };
    },
  ];
}

/** Some tools print their name with their version, and some don't. */
const formatVersion = ([tool, version]: [string, string]) => (/^v?\d/.test(version) ? `${tool} ${version}` : version);

const MISSING_SETUP_HINT =
  "Try `forge setup`. If the tests need more than a checkout, set project.env, copy, services or sandbox";
const BASELINE_ERRORS: Record<Run["state"], string> = {
  ran: `no test passes in a fresh worktree. ${MISSING_SETUP_HINT}.`,
  setup_failed:
    "its dependencies can't be installed in a fresh worktree. Fix the error below, or set project.commands.setup.",
  build_failed: "it doesn't build in a fresh worktree. Fix the error below, or set project.commands.build.",
  crashed: `its tests exit without a complete report. Check project.commands.test. ${MISSING_SETUP_HINT}.`,
  hung: "its tests time out. Check what they are waiting for, or raise timeouts.test.",
};

function describeBaseline({ part, state, tests, output }: Run): string {
  const idsWithStatus = (status: string) => tests.filter((test) => test.status === status).map(({ id }) => id);
  const passed = idsWithStatus("passed");
  const failed = idsWithStatus("failed");
  const place = part === "." ? "" : `${part}: `;
  const { errors } = describeFailures(tests.filter(({ status }) => status === "failed"));
  if (state !== "ran" || (tests.length > 0 && passed.length === 0))
    throw new Error(`${place}${BASELINE_ERRORS[state]}\n${errors || excerptEvidence(output)}`);
  const counts = `${place}${passed.length} passed, ${failed.length} failed, ${idsWithStatus("skipped").length} skipped`;
  return failed.length > 0
    ? `${counts}\nThese already fail, so they can't catch a regression: ${someOf(failed, 5)}.\n${errors}\n${MISSING_SETUP_HINT}.`
    : counts;
}

function checkDiskSpace(folder: string): string {
  mkdirSync(folder, { recursive: true });
  accessSync(folder, constants.W_OK);
  const { bavail, bsize } = statfsSync(folder);
  const free = (bavail * bsize) / 1e9;
  if (free < MIN_FREE_GB)
    throw new Error(`${folder} has ${free.toFixed(1)} GB free. Run \`forge clean\`, or set XDG_CACHE_HOME.`);
  return `worktrees in ${folder}, ${free.toFixed(0)} GB free`;
}
