import type { Plugin } from "forge-agent";
import none from "./none.js";

export default [none] as Plugin[];
