import type { Commands, Tree } from "forge-agent";
import { dependenciesOf, installerOf, type Manifest, readPackages } from "./packages.js";
import { isTestSource } from "./roles.js";

/** For a project with no `test` script, by what it depends on. */
const RUNNERS = { vitest: "vitest run", jest: "jest", mocha: "mocha", ava: "ava" };

const NPM_PLACEHOLDER = /^echo .*no test specified.* && exit 1$/;
const SKIPS_PRE_AND_POST = /^(yarn@(?![01]\.)|pnpm@[6-8]\.)/;
const DOES_NOTHING = /^(echo [^&|;]*|true|exit 0)(&& exit 0)?$/;

export const runsPreAndPost = ({ packageManager = "" }: Manifest): boolean => !SKIPS_PRE_AND_POST.test(packageManager);

/** A script between its `pre` and `post` scripts, as one command. A proof holds the head to the base's text. */
export function scriptOf(manifest: Manifest, name: string): string | undefined {
  const { scripts } = manifest;
  const script = scripts?.[name];
  if (typeof script !== "string" || !script.trim() || NPM_PLACEHOLDER.test(script)) return undefined;
  if (!runsPreAndPost(manifest)) return script;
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
