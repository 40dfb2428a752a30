import type { Plugin } from "forge-agent";
import arbiter from "./arbiter.js";
import architect from "./architect.js";
import bestOfN from "./best-of-n.js";
import decomposer from "./decomposer.js";
import examiner from "./examiner/index.js";
import fixer from "./fixer.js";
import intake from "./intake.js";
import integrationArchitect from "./integration-architect.js";
import playtester from "./playtester.js";
import recoveryAdvisor from "./recovery-advisor.js";
import redTeam from "./red-team.js";
import refactor from "./refactor.js";
import retrospective from "./retrospective.js";
import reviewer from "./reviewer.js";
import securityReviewer from "./security-reviewer.js";
import sketcher from "./sketcher.js";
import strategist from "./strategist.js";
import testJudge from "./test-judge.js";
import validator from "./validator.js";

export default [
  strategist,
  architect,
  decomposer,
  intake,
  validator,
  sketcher,
  fixer,
  recoveryAdvisor,
  bestOfN,
  examiner,
  testJudge,
  reviewer,
  arbiter,
  securityReviewer,
  integrationArchitect,
  redTeam,
  refactor,
  playtester,
  retrospective,
] as Plugin[];
