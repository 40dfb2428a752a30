import { expect, test } from "vitest";
import { PluginConfig } from "../../dist/studio/plugin-manager/plugin-config.js";
import { Project } from "../support/project.ts";

const project = new Project();

/** Name to the file, its text, and its text with the plugin `b` added. Removing `b` must give the first text again. */
const EDITS = {
  "a list of dashes": [
    "studio/config.yaml",
    "# Ours\nplugins:\n    - a   # why\n\ndisable: [] # none\n",
    "# Ours\nplugins:\n    - a   # why\n    - b\n\ndisable: [] # none\n",
  ],
  "an entry with options": [
    ".forgerc.yaml",
    "plugins:\n- use: a\n  options: {x: -1}\nisolation: none\n",
    "plugins:\n- use: a\n  options: {x: -1}\n- b\nisolation: none\n",
  ],
  "CRLF and a byte-order mark": [".forgerc", "\uFEFFplugins:\r\n  - é\r\n", "\uFEFFplugins:\r\n  - é\r\n  - b\r\n"],
  brackets: ["studio/config.yaml", "plugins: [a] # why\n", 'plugins: [a, "b"] # why\n'],
  "package.json": [
    "package.json",
    '{\n\t"forge": {\n\t\t"plugins": [\n\t\t\t"a"\n\t\t]\n\t}\n}\n',
    '{\n\t"forge": {\n\t\t"plugins": [\n\t\t\t"a",\n\t\t\t"b"\n\t\t]\n\t}\n}\n',
  ],
  code: [
    "forge.config.ts",
    "// Für uns\nexport default {\n  plugins: [\n    'a',\n  ],\n};\n",
    "// Für uns\nexport default {\n  plugins: [\n    'a',\n    \"b\",\n  ],\n};\n",
  ],
};
const FIRST_ENTRIES = {
  "no such key": ["studio/config.yaml", "isolation: none # why", "isolation: none # why\nplugins:\n  - b\n"],
  "a key with nothing after it": [
    "studio/config.yaml",
    "plugins: # none\nisolation: none\n",
    'plugins: ["b"] # none\nisolation: none\n',
  ],
  "an empty file": [".forgerc.json", "", '{"plugins": ["b"]}\n'],
  "code with no such key": [
    "forge.config.mjs",
    "export default { isolation: 'none' };",
    'export default { "plugins": ["b"], isolation: \'none\' };',
  ],
};

async function configWith(file, text) {
  project.git("clean", "-fdq");
  return PluginConfig.find(project.write({ [file]: text }).root);
}

test.each(Object.entries(EDITS))(
  "adds and removes one entry, and touches nothing else: %s",
  async (_, [file, text, added]) => {
    const config = await configWith(file, text);
    await config.add("b");
    expect(project.read(file)).toBe(added);
    await config.remove("plugins", 1);
    expect(project.read(file)).toBe(text);
    await config.remove("plugins", 0);
    expect(project.read(file)).not.toMatch(/["' []a\b|é/);
  },
);

test.each(Object.entries(FIRST_ENTRIES))("starts the list: %s", async (_, [file, text, added]) => {
  await (await configWith(file, text)).add("b");
  expect(project.read(file)).toBe(added);
});

test("leaves a list that is computed alone, and says what to add", async () => {
  const text = 'export default { plugins: "a c".split(" ") };';
  const config = await configWith(".forgerc.mjs", text);
  await expect(config.add("b")).rejects.toThrow('Add "b" to `plugins` there by hand');
  expect(project.read(".forgerc.mjs")).toBe(text);
});
