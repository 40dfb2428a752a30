import { openForge } from "forge-agent";
import { scriptedModel } from "forge-agent/testing";
import { onTestFinished, vi } from "vitest";
import modelPlugins from "../../../dist/plugins/models/index.js";
import { Project, tempFolder } from "../../support/project.ts";

/** Forge in this process, in a plain folder, with a scripted model as its provider. */
export async function withModel(script, { files = {}, config = {}, env = {}, plugins = [] } = {}) {
  const model = await scriptedModel(script);
  const root = tempFolder("plain földer");
  Project.prototype.write.call({ root }, { "studio/config.yaml": { isolation: "none", ...config }, ...files });
  for (const [name, value] of Object.entries({ ...model.env, ...env })) vi.stubEnv(name, value);
  const none = (await import("../../../dist/plugins/isolation/none.js")).default;
  const session = await openForge({ cwd: root, builtins: [none, ...modelPlugins, ...plugins] });
  vi.unstubAllEnvs();
  onTestFinished(() => Promise.all([session.close(), model.close()]));
  const { forge } = session;
  const context = { signal: new AbortController().signal, emit: forge.emit };
  const events = (type) => [...forge.journal.events()].filter((event) => event.type === type);
  return { forge, root, model, context, events, models: await forge.use("models") };
}
