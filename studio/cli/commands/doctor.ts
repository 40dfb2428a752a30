import { accessSync, constants, statfsSync } from "node:fs";
import { messageOf, type Run, type Session } from "forge-agent";
import { counted, excerptOf, someOf } from "forge-agent/kit";
import type { Call } from "../call.js";
import { asText, indent, paint } from "../terminal.js";
import { tryLinters } from "./doctor-linters.js";
import { modelChecks } from "./doctor-models.js";

const LEAST_FREE_GB = 1;

/** With `warning`, Forge can work, but less well than the project asks. */
type Found = string | { message: string; warning: boolean };

/** Each examination says what it found, or throws the problem with its mend. */
export async function run(call: Call): Promise<number> {
  const checks: { name: string; ok: boolean; message: string; warning?: boolean }[] = [];
  const examine = async (name: string, look: () => Found | Promise<Found>) => {
    const check: (typeof checks)[number] = await (async () => look())().then(
      (found) => ({ name, ok: true, ...(typeof found === "string" ? { message: found } : found) }),
      (error: unknown) => ({ name, ok: false, message: messageOf(error) }),
    );
    checks.push(check);
    const passed = check.warning ? paint("yellow", "warning") : paint("green", "ok     ");
    if (!call.options.json)
      call.show(
        undefined,
        `${check.ok ? passed : paint("red", "problem")}  ${name.padEnd(10)} ${indent(asText(check.message), " ".repeat(20)).trimStart()}`,
      );
    return check.ok;
  };
  let opened: Session | undefined;
  await examine("config", async () => {
    opened = await call.open();
    return opened.project.configFile ?? "none, so the defaults hold";
  });
  if (opened) {
    for (const [name, look] of examinations(opened, call))
      if (!(await examine(name, look)) && name === "repository") break;
    for (const [name, look] of await modelChecks(opened.forge, call.signal)) await examine(name, look);
  }
  const ok = checks.every((check) => check.ok);
  call.print({ ok, checks }, "");
  return ok ? 0 : 1;
}

function* examinations(session: Session, { signal, options }: Call): Generator<[string, () => Found | Promise<Found>]> {
  const { forge } = session;
  const tip = async () => forge.repository.resolve(`refs/heads/${await session.target()}`);
  yield ["backlog", () => counted(session.backlog().length, "epic")];
  yield ["repository", async () => `${forge.repository.root}, landing on ${await session.target()}`];
  yield ["folders", () => roomIn(forge.cache.folder)];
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
        throw new Error("No toolchain knows this project. Set project.language, or project.commands.test.");
      return parts
        .map(
          ({ path, language, tools }) =>
            `${language} in ${path}: ${Object.entries(tools).map(versionText).join("; ") || "its own command"}`,
        )
        .join("\n");
    },
  ];
  yield ["linters", async () => tryLinters(forge, await tip(), signal)];
  yield [
    "worker",
    async () => {
      const refusals = await session.tryStart(signal);
      if (refusals.length > 0) throw new Error([...new Set(refusals.map(({ message }) => message))].join("\n"));
      return `${forge.config.worker_runtime}: nothing that it needs is missing.`;
    },
  ];
  if (!options.baseline) return;
  yield ["baseline", async () => (await forge.runTests({ commit: await tip(), signal })).map(baselineText).join("\n")];
}

/** Some tools print their name with their version, and some don't. */
const versionText = ([tool, version]: [string, string]) => (/^v?\d/.test(version) ? `${tool} ${version}` : version);

const LACKS = "Give it what it lacks with project.env, copy, services or sandbox";
const BASELINE_FAULTS: Record<Run["state"], string> = {
  ran: `no test passes in a fresh worktree. ${LACKS}.`,
  setup_failed: "its dependencies can't be installed in a fresh worktree. Mend that, or set project.commands.setup.",
  build_failed: "it doesn't build in a fresh worktree. Mend that, or set project.commands.build.",
  crashed: `its tests end with no complete report. ${LACKS}, or set project.commands.test.`,
  hung: "its tests run out of time. See what they wait for, or raise timeouts.test.",
};

function baselineText({ part, state, tests, output }: Run): string {
  const those = (status: string) => tests.filter((test) => test.status === status).map(({ id }) => id);
  const [passed, failed] = [those("passed"), those("failed")];
  const place = part === "." ? "" : `${part}: `;
  if (state !== "ran" || (tests.length > 0 && passed.length === 0))
    throw new Error(`${place}${BASELINE_FAULTS[state]}\n${excerptOf(output)}`);
  const counts = `${place}${passed.length} passed, ${failed.length} failed, ${those("skipped").length} skipped`;
  return failed.length > 0 ? `${counts}\nThese guard nothing while they fail: ${someOf(failed, 5)}. ${LACKS}.` : counts;
}

function roomIn(folder: string): string {
  accessSync(folder, constants.W_OK);
  const { bavail, bsize } = statfsSync(folder);
  const free = (bavail * bsize) / 1e9;
  if (free < LEAST_FREE_GB)
    throw new Error(`${folder} has ${free.toFixed(1)} GB free. Run \`forge clean\`, or set XDG_CACHE_HOME.`);
  return `worktrees in ${folder}, ${free.toFixed(0)} GB free`;
}
