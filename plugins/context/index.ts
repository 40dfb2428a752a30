import type { Plugin } from "forge-agent";
import commands from "./commands.js";
import graph from "./graph.js";
import instructions from "./instructions/index.js";
import mcp from "./mcp/index.js";
import memory from "./memory/index.js";
import search from "./search/index.js";

export default [instructions, commands, graph, search, memory, mcp] as Plugin[];
