import type { Language } from "forge-agent/kit";

export default {
  name: "typescript",
  extensions: [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"],
  // TSX reads JavaScript too, but not TypeScript's `<T>value`.
  grammar: "Tsx",
  grammarByExtension: { ".ts": "TypeScript", ".mts": "TypeScript", ".cts": "TypeScript" },
  graph: new URL("./graph.js", import.meta.url).href,
  references: new URL("./references/index.js", import.meta.url).href,
  checks: new URL("./checks.js", import.meta.url).href,
  syntaxCheck: new URL("./syntax-check.js", import.meta.url).href,
  program: "node",
  locks: new URL("./locks.js", import.meta.url).href,
  manifests: ["package.json"],
  testLibraries: ["vitest", "@jest/globals", "chai"],
  folderModules: ["index", "mod"],
  dependencyFolders: ["node_modules"],
  app: new URL("./app.js", import.meta.url).href,
  hostPaths: {
    tools: [
      ".nvm",
      ".volta",
      ".fnm",
      ".nodenv",
      ".bun/bin",
      ".bun/install/global",
      ".deno/bin",
      ".yarn/bin",
      ".config/yarn/global",
      ".local/share/pnpm",
      ".local/share/fnm",
      ".local/state/fnm_multishells",
      "Library/pnpm",
    ],
    credentials: [".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".config/pnpm"],
    installationSettings: ["etc/npmrc"],
  },
} satisfies Language;
