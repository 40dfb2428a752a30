import type { Language } from "forge-agent/kit";

export default {
  name: "python",
  extensions: [".py", ".pyi"],
  grammar: import.meta.resolve("@ast-grep/lang-python"),
  graph: new URL("./graph.js", import.meta.url).href,
  references: new URL("./references/index.js", import.meta.url).href,
  checks: new URL("./checks.js", import.meta.url).href,
  syntaxCheck: new URL("./syntax-check.js", import.meta.url).href,
  program: "python3",
  locks: new URL("./locks/index.js", import.meta.url).href,
  manifests: ["pyproject.toml", "setup.py"],
  testLibraries: ["pytest"],
  testSetupFiles: ["conftest.py"],
} satisfies Language;
