import { delimiter, join } from "node:path";
import type { Commands, Environment, Tree, Workspace } from "forge-agent";
import { dependenciesOf, installerOf, type Manifest, type Package, readPackages } from "./packages.js";
import { isTestSource } from "./roles.js";

/** For a project with no `test` script, by what it depends on. */
const RUNNERS = { vitest: "vitest run", jest: "jest", mocha: "mocha", ava: "ava" };

const NPM_PLACEHOLDER = /^echo .*no test specified.* && exit 1$/;
const SKIPS_PRE_AND_POST = /^(yarn@(?![01]\.)|pnpm@[6-8]\.)/;
/** These read what only a running package manager tells a script. */
const NEEDS_MANAGER = /^wireit$|\$\{?npm_(?!package_(name|version|config_))/;
const DOES_NOTHING = /^(echo [^&|;]*|true|exit 0)(&& exit 0)?$/;

/** A script between its `pre` and `post` scripts, as one command. Run so, it needs no package manager to start. */
export function scriptOf({ scripts, packageManager = "" }: Manifest, name: string): string | undefined {
  const script = scripts?.[name];
  if (typeof script !== "string" || !script.trim() || NPM_PLACEHOLDER.test(script)) return undefined;
  if (NEEDS_MANAGER.test(script)) return `npm run ${name}`;
  if (SKIPS_PRE_AND_POST.test(packageManager)) return script;
  const steps = [scripts?.[`pre${name}`], script, scripts?.[`post${name}`]].filter(Boolean);
  return steps.length === 1
    ? script
    : steps.map((step) => `( ${step}${step?.includes("#") ? "\n" : " "})`).join(" && ");
}

export async function readCommands(tree: Tree): Promise<Commands> {
  const [{ manifest }, ...members] = await readPackages(tree);
  const inMembers =
    installerOf(tree, manifest) === "pnpm"
      ? "pnpm --recursive --no-bail --if-present run test"
      : "npm test --workspaces --if-present";
  const dependencies = dependenciesOf(manifest);
  const script = scriptOf(manifest, "test");
  // A project with no tests has no command yet, so the change that brings the first also brings the runner.
  const hasTests = tree.paths.some(isTestSource);
  const inferred = Object.entries(RUNNERS).find(([name]) => name in dependencies)?.[1] ?? "node --test";
  const test =
    (hasTests || !DOES_NOTHING.test(script ?? "") ? script : undefined) ??
    (members.some((member) => scriptOf(member.manifest, "test")) ? inMembers : hasTests ? inferred : undefined);
  return { test, build: scriptOf(manifest, "build"), lint: scriptOf(manifest, "lint") };
}

/** The variables that a package manager gives a script. */
export function scriptEnvironment(workspace: Workspace, { folder, manifest }: Package, name: string): Environment {
  const dir = join(workspace.dir, folder);
  const config = Object.entries(Object(manifest.config)).map(([key, value]) => [
    `npm_package_config_${key}`,
    `${value}`,
  ]);
  return {
    ...Object.fromEntries(config),
    PATH: [join(dir, "node_modules/.bin"), workspace.env.PATH].join(delimiter),
    INIT_CWD: workspace.dir,
    npm_lifecycle_event: name,
    npm_package_json: join(dir, "package.json"),
    npm_package_name: `${manifest.name ?? ""}`,
    npm_package_version: `${manifest.version ?? ""}`,
  };
}
