import type { Plugin } from "forge-agent";
import commitMessage from "./commit-message.js";
import gitHosts from "./hosts/index.js";
import issueImport from "./issues/import-command.js";
import localMerge from "./local-merge.js";
import pullRequest from "./pull-request.js";

export default [commitMessage, gitHosts, pullRequest, localMerge, issueImport] as Plugin[];
