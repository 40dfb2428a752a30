/** A file or folder of one of these names, at any depth. Some file systems ignore case. */
const named = (...names: string[]): RegExp => new RegExp(`(^|/)(${names.join("|")})(/|$)`, "i");

/** Hook folders, and the settings of the tools that manage hooks. */
export const HOOKS = named(
  String.raw`\.(git-?hooks|husky|lefthook|hooks|cargo-husky|overcommit\.yml)`,
  String.raw`\.?(lefthook(-local)?|pre-commit-config|prek|simple-git-hooks|captainhook)\.\w+`,
  String.raw`\.(huskyrc|lintstagedrc)(\.\w+)?|(husky|lint-staged)\.config\.\w+`,
);
export const HOOK_KEYS_OF_PACKAGE = ["husky", "simple-git-hooks", "lint-staged", "pre-commit", "gitHooks"];
/** The scripts of a package.json that an install runs without being asked to. */
export const INSTALL_SCRIPTS = /^((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)$/;

const SHELL_SET_UP = named(String.raw`\.envrc|\.direnv|\.?mise(\.\w+)?\.toml|\.mise`);
/** The commands in these run without being asked for. */
export const STARTS_COMMANDS = [
  HOOKS,
  SHELL_SET_UP,
  named(String.raw`\.(claude|gemini)/settings[^/]*\.json|\.cursor/(hooks|mcp)\.json|\.mcp\.json`),
];

/** What each kind of file does on the user's machine, just by being there. */
export const EFFECTS: [names: RegExp, what: string][] = [
  [HOOKS, "sets up git hooks"],
  [SHELL_SET_UP, "runs when a shell enters the folder"],
  [/(^|\/)\.(flask)?env(?!.*\.(example|sample|template|dist)$)[^/]*$/i, "sets variables for Forge and other tools"],
  [
    named(
      String.raw`\.(vscode|idea|zed|fleet|helix|devcontainer|run|vim)`,
      String.raw`[^/]+\.(code-workspace|sublime-project)|\.devcontainer\.json`,
      String.raw`\.(exrc|l?vimrc|nvimrc|nvim\.lua|lazy\.lua|dir-locals(-2)?\.el)`,
    ),
    "holds an editor's settings",
  ],
  [
    named(
      String.raw`\.(claude|codex|cursor|gemini|opencode|agents|continue|windsurf|roo|cline|kiro|amazonq|junie|qwen)`,
      String.raw`\.(cursor|windsurf|cline)rules|\.aider[^/]*|\.mcp\.json|opencode\.jsonc?`,
      String.raw`\.github/(copilot-instructions\.md|instructions|hooks|agents|skills)`,
    ),
    "holds a coding agent's settings",
  ],
  [/(^|\/)(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md$/, "instructs coding agents"],
  [
    named(
      String.raw`\.(npmrc|yarnrc(\.yml)?|pnpmfile\.cjs|lfsconfig|gitmodules)|\.yarn/(releases|plugins)|\.cargo/config(\.toml)?`,
    ),
    "tells a tool where to send its credentials, or what to run",
  ],
];
