/** The files of a new plugin. `forge` is the version, or the place, of the package that its test imports. */
export function scaffold(name: string, forge: string): Record<string, string> {
  const shortName = name.replace(/^(@[^/]+\/)?(forge-plugin-)?/, "");
  const manifest = {
    name,
    version: "0.1.0",
    description: "A plugin for Forge",
    keywords: ["forge-plugin"],
    type: "module",
    exports: "./index.mjs",
    main: "./index.mjs",
    files: ["index.mjs", "check.mjs"],
    scripts: { test: "node --test" },
    devDependencies: { "forge-agent": forge },
  };
  return {
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    ".gitignore": "node_modules\n",
    "index.mjs": `/** @type {import("forge-agent").Plugin} */
export default {
  name: "${shortName}",
  apiVersion: 1,
  description: "Finds new lines that are marked DO NOT MERGE.",
  apply(forge, options) {
    const module = new URL("./check.mjs", import.meta.url).href;
    forge.addCheck({ name: "${shortName}", module, perFile: true, options });
  },
};
`,
    "check.mjs": `/** @type {import("forge-agent").PerFileCheckModule["each"]} */
export function each({ path, after, changedLines }, { marker = "DO NOT MERGE" }) {
  const lines = after?.split("\\n") ?? [];
  const findings = changedLines
    .filter((line) => lines[line - 1]?.includes(marker))
    .map((line) => ({
      code: "marked_line",
      severity: "review",
      message: \`This line is marked \${marker}. Finish it or remove it.\`,
      file: path,
      line,
    }));
  return { findings };
}
`,
    "check.test.mjs": `import { test } from "node:test";
import { testCheck } from "forge-agent/testing";

testCheck(test, new URL("./check.mjs", import.meta.url), {
  valid: [
    { name: "a line with no marker", after: { "app.py": "limit = 10\\n" } },
    {
      name: "a marker that was there before",
      before: { "app.py": "# DO NOT MERGE\\n" },
      after: { "app.py": "# DO NOT MERGE\\nlimit = 10\\n" },
    },
  ],
  invalid: [
    {
      name: "a new marker",
      after: { "app.py": "limit = 10\\nlimit = 0  # DO NOT MERGE\\n" },
      findings: [{ code: "marked_line", file: "app.py", line: 2 }],
    },
  ],
});
`,
    "README.md": `# ${name}

A plugin for Forge. Its check, in \`check.mjs\`, asks for a review of new lines that hold a marker.

\`\`\`sh
npm test                          # in this folder
forge plugin add PATH/TO/FOLDER   # in a project
\`\`\`

The test imports the Forge that made this folder. Before you share the plugin, point \`devDependencies\` at one that others can install.
`,
  };
}
