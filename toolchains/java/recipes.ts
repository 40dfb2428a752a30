import { posix } from "node:path";
import type { RecipeRules, Tree } from "forge-agent";
import { roleOf } from "./layout.js";

const TOOL = /^(mvnw?|gradlew?)$/;
const SKIPS_TESTS = /-D\s*(skipTests|maven\.test\.skip)(?!=false)|(-x|--exclude-task) test\b/;
/** Goals and tasks that run the unit tests, and may run more. */
const WIDER = /^(verify|package|integration-test|check|build|[^\s=-][^\s=]*[a-z]Test)$/;
/** The names that Failsafe runs by default. */
const INTEGRATION_TEST = /(^|\/)(IT[^/]*|[^/]*IT|[^/]*ITCase)\.\w+$/;
const MAVEN_OPTION_WITH_VALUE =
  /^(-(D|P|T|b|f|l|s|t|gs|gt|pl|rf)|--(define|activate-profiles|threads|builder|file|log-file|(global-)?(settings|toolchains)|projects|resume-from|color))$/;

const runsTests = (word: string) => word === "test" || WIDER.test(word);

/** Whether Maven's phases after `test` have tests of their own. Otherwise they only package and check. */
async function hasLaterTests(tree: Tree): Promise<boolean> {
  if (tree.paths.some((path) => roleOf(path) === "test" && INTEGRATION_TEST.test(path))) return true;
  const poms = await tree.readAll(tree.paths.filter((path) => posix.basename(path) === "pom.xml"));
  return poms.some((pom) => /failsafe|integration-test/.test(pom ?? ""));
}

/** Leaves out `clean`, and the goals that follow the tests, such as `javadoc:jar`. */
function keepTestGoals(command: string): string {
  const [program = "", ...args] = command.split(/ +/);
  const isMaven = /\bmvnw?$/.test(program);
  if (!TOOL.test(posix.basename(program)) || /[|&;<>`(\n]|["'][^"']* [^"']*["'](\s|$)/.test(command)) return command;
  // A Gradle task can define options of its own, so any option may take the next word.
  const takesValue = (word = "") => (isMaven ? MAVEN_OPTION_WITH_VALUE : /^-[^=]*$/).test(word);
  const isGoal = (word: string, at: number) => /^[\w:]/.test(word) && !takesValue(args[at - 1]);
  const last = args.findLastIndex((word, at) => runsTests(word) && !(isMaven && takesValue(args[at - 1])));
  // An option after a Gradle task may be that task's own.
  const isLeftOut = (word: string, at: number) =>
    isGoal(word, at) &&
    (word === "clean" || (at > last && (isMaven || !args.slice(at).some((other) => other.startsWith("-")))));
  return last < 0 ? command : [program, ...args.filter((word, at) => !isLeftOut(word, at))].join(" ");
}

const rules: RecipeRules = {
  async readCommand([program = "", ...args], tree) {
    if (!TOOL.test(posix.basename(program))) return undefined;
    if (!args.some(runsTests) || SKIPS_TESTS.test(args.join(" "))) return {};
    const isWider = args.some((word) => WIDER.test(word)) && (!/\bmvnw?$/.test(program) || (await hasLaterTests(tree)));
    return { kind: "test", runsMore: isWider || args.some((word) => word.startsWith("-P")) };
  },
  // `install` would leave one tree's jars in the local repository, where the next tree could find them.
  adapt: (command) => keepTestGoals(command.replace(/(\bmvnw?\s(?:.*\s)?)install(?=\s|$)/, "$1verify")),
  // A module may need another's jar, which `test` doesn't build.
  async scripts(tree) {
    const hasModules = (await tree.read("pom.xml"))?.includes("<module>");
    return hasModules ? [{ source: "pom.xml", script: `${tree.has("mvnw") ? "./mvnw" : "mvn"} package` }] : [];
  },
};

export default rules;
