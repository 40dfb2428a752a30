import type { Language } from "forge-agent/kit";

export default {
  name: "go",
  extensions: [".go"],
  grammar: import.meta.resolve("@ast-grep/lang-go"),
  graph: new URL("./graph.js", import.meta.url).href,
  references: new URL("./references.js", import.meta.url).href,
  checks: new URL("./checks.js", import.meta.url).href,
  program: "go",
  locks: new URL("./locks.js", import.meta.url).href,
  manifests: ["go.mod"],
  testLibraries: ["testing", "testify"],
  platformVariantExtensions: [".go"],
  app: new URL("./app.js", import.meta.url).href,
  hostPaths: {
    tools: [".goenv", ".gvm", "go/bin", "sdk"],
    credentials: [".config/go"],
  },
} satisfies Language;
