import { onTestFinished } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";

/** Opens Forge on a project in this process, until the test ends. */
export async function forgeOn(project, overrides = {}) {
  const session = await openForge({ cwd: project.root, builtins, overrides });
  onTestFinished(() => session.close());
  const command = async (name, options = {}, args = []) => {
    const printed = {};
    const print = (data, text) => Object.assign(printed, { data, text });
    const call = { args, options, signal: new AbortController().signal, cwd: project.root, print };
    await session.commands.find((one) => one.name === name).run(call);
    return printed;
  };
  const { forge } = session;
  const prompt = (request) =>
    forge.prompt({ commit: project.git("rev-parse", "HEAD"), ...request }, new AbortController().signal);
  const events = (type) => [...forge.journal.events()].filter((event) => event.type === type);
  const run = () => session.run({ once: true, signal: new AbortController().signal });
  return { forge, command, prompt, events, run };
}
