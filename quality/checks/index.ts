import type { Plugin } from "forge-agent";

export default [] as Plugin[];
