import type { Plugin } from "forge-agent";
import commitMessage from "./commit-message.js";
import issueImport from "./issue-import.js";
import localMerge from "./local-merge.js";
import pullRequest from "./pull-request.js";

export default [commitMessage, pullRequest, localMerge, issueImport] as Plugin[];
