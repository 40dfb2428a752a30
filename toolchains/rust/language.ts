import type { Language } from "forge-agent/kit";

export default {
  name: "rust",
  extensions: [".rs"],
  grammar: import.meta.resolve("@ast-grep/lang-rust"),
  graph: new URL("./graph.js", import.meta.url).href,
  references: new URL("./references.js", import.meta.url).href,
  checks: new URL("./checks.js", import.meta.url).href,
  program: "cargo",
  locks: new URL("./locks.js", import.meta.url).href,
  manifests: ["Cargo.toml"],
  platformVariantExtensions: [".rs"],
  folderModules: ["mod"],
  app: new URL("./app.js", import.meta.url).href,
  hostPaths: {
    tools: [".cargo/bin", ".rustup"],
    credentials: [".cargo/credentials", ".cargo/credentials.toml"],
  },
} satisfies Language;
