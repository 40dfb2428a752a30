import type { Plugin } from "forge-agent";
import issueImport from "./issue-import.js";
import localMerge from "./local-merge.js";
import pullRequest from "./pull-request.js";

export default [pullRequest, localMerge, issueImport] as Plugin[];
