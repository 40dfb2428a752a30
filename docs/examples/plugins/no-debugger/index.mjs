/** @type {import("forge-agent").Plugin} */
export default {
  name: "no-debugger",
  apiVersion: 1,
  description: "Keeps breakpoints out of JavaScript, TypeScript and Python.",
  apply(forge, options) {
    // The check rejects a breakpoint. The prompt warns the worker first, which saves an attempt.
    forge.addCheck({
      name: "no-debugger",
      module: new URL("./check.mjs", import.meta.url).href,
      perFile: true,
      options,
    });
    forge.hooks.prompt.tap("no-debugger", ({ sections }) => ({
      sections: [...sections, { title: "Breakpoints", text: "Leave no `debugger` or `breakpoint()` in the code." }],
    }));
  },
};
