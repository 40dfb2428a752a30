import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasTool, tempFolder } from "../../../support/project.ts";
import { adds, tinyProject } from "../../../support/tiny.ts";

export const sandboxOrNone = hasTool("bwrap") ? "os" : "none";

/** A home folder that holds only `files`, so that no agent finds a real login. */
export function decoyHome(files = {}) {
  const home = tempFolder("home");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content), { mode: 0o755 });
  }
  const unset = ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_HOME", "CODEX_API_KEY", "OPENCODE_CONFIG"]
    .concat("OPENCODE_CONFIG_CONTENT", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
    .map((name) => [name, undefined]);
  return { ...Object.fromEntries(unset), HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
}

/** Does the task, and writes into `seen` each decoy secret that a command of the agent can find. */
export const buildsAndLooks = (...files) =>
  `${adds("it")}; { echo "epic $FORGE_EPIC"; { env; cat /proc/[0-9]*/environ ${files.join(" ")}; } 2>/dev/null | grep -ao 'decoy-[a-z]*' | sort -u; } > seen`;

/** One epic that needs no planner. */
export const projectFor = (config, options = {}) =>
  tinyProject({
    epics: [{ id: "E1", title: "Add it", subtasks: [{ id: "a", title: "Add it" }] }],
    config: { isolation: sandboxOrNone, ...config },
    ...options,
  });

/** A plugin that puts one question to a role before the merge, and journals the answer. */
export const ASKER = `export default { name: "asker", apiVersion: 1, apply(forge) {
  forge.hooks.review.tapPromise("asker", async ({ commit }, context) => {
    const answer = await (await forge.use("models")).ask({ role: "asker", prompt: "THE-QUESTION", commit }, context);
    context.emit({ type: "answered", answer });
    return [];
  });
} };`;

/** Leaves on only the worker under test, of all that would ask a model. */
export async function withoutRoles() {
  const { default: agents } = await import("../../../../dist/plugins/agents/index.js");
  const { default: modules } = await import("../../../../dist/quality/modules/index.js");
  return [...agents, ...modules].filter(({ required }) => !required).map(({ name }) => name);
}
