import { scriptedModel } from "forge-agent/testing";
import { tinyProject } from "./tiny.ts";

export const APPROVE = { json: { approve: true } };
export const objects = (message) => ({ json: { approve: false, findings: [{ message }] } });
export const plans = (...subtasks) => ({
  json: { subtasks: subtasks.map((subtask) => ({ title: subtask.id, ...subtask })) },
});

/** A tiny project whose worker is a command, and whose other roles are a scripted model. */
export async function withTeam(roles, options = {}) {
  const model = await scriptedModel({ roles: { decomposer: plans({ id: "a" }), reviewer: APPROVE, ...roles } });
  const project = tinyProject({ ...options, config: { profile: "standard", ...options.config } });
  const run = (args = [], env = {}) => project.run(args, { env: { ...model.env, ...env } });
  const asked = (role) => model.requests.filter((request) => request.role === role);
  return { project, model, run, asked };
}
