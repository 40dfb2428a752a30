import { posix } from "node:path";
import type { RecipeRules } from "forge-agent";

const TOOL = /^(mvnw?|gradlew?)$/;
const SKIPS_TESTS = /-DskipTests|-Dmaven\.test\.skip|-x test\b/;
/** Goals and tasks that run the unit tests, and may run more. */
const WIDER = /^(verify|package|check|build|\S*[a-z]Test)$/;

const rules: RecipeRules = {
  readCommand([program = "", ...args]) {
    if (!TOOL.test(posix.basename(program))) return undefined;
    const runsMore = args.some((word) => WIDER.test(word) || word.startsWith("-P"));
    const runsTests = args.some((word) => word === "test" || WIDER.test(word)) && !SKIPS_TESTS.test(args.join(" "));
    return runsTests ? { kind: "test", runsMore } : {};
  },
  // `install` would leave one tree's jars in the local repository, where the next tree could find them.
  adapt: (command) => command.replace(/(\bmvnw?\s(?:.*\s)?)install(?=\s|$)/, "$1verify"),
};

export default rules;
