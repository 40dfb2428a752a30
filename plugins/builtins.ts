import type { Plugin } from "forge-agent";
import checks from "../quality/checks/index.js";
import formatter from "../quality/format/index.js";
import modules from "../quality/modules/index.js";
import proof, { projectSteps } from "../quality/proof/index.js";
import size from "../quality/size/index.js";
import summary from "../quality/summary/index.js";
import toolchains from "../toolchains/index.js";
import advice from "./advice/index.js";
import agents from "./agents/index.js";
import context from "./context/index.js";
import delivery from "./delivery/index.js";
import temporal from "./executors/temporal.js";
import isolation from "./isolation/index.js";
import models from "./models/index.js";
import oversight from "./oversight/index.js";
import parser from "./parser.js";
import retry from "./retry/index.js";
import reverts from "./reverts/index.js";
import scheduler from "./scheduler/index.js";
import serving from "./serving/index.js";
import builtinWorker from "./workers/builtin/index.js";
import command from "./workers/command.js";
import externalWorkers from "./workers/external/index.js";
import workspace from "./workspace/index.js";
import recipes from "./workspace/recipes/index.js";

/** Taps of one stage run in this order. */
export const builtins: Plugin[] = [
  [scheduler, workspace, reverts, advice],
  [parser, toolchains, checks, proof, summary, size],
  [isolation, serving, models, context, builtinWorker, command, externalWorkers],
  [formatter, retry, agents, modules, projectSteps, oversight, recipes, delivery, temporal],
].flat(2);
