import type { Octokit } from "@octokit/core";
import type { PaginateInterface } from "@octokit/plugin-paginate-rest";
import type { HostCheck } from "forge-agent/api";
import { onStatus } from "./http.js";

type Client = Octokit & { paginate: PaginateInterface };
type Repo = { owner: string; repo: string };

const CHECK_STATES: Record<string, HostCheck["state"]> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  timed_out: "failed",
  pending: "pending",
};

/** Each line of an Actions log starts with its time, and the job's clean-up follows the failure. */
function trimActionsLog(log: string): string {
  const lines = log.split("\n").map((line) => line.replace(/^\uFEFF?\d{4}-\S+Z /, ""));
  const failure = lines.findLastIndex((line) => line.startsWith("##[error]"));
  return lines.slice(0, failure < 0 ? undefined : failure + 1).join("\n");
}

async function readJobLog(octokit: Client, here: Repo, job_id: number): Promise<string | undefined> {
  const answer = await octokit
    .request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", { ...here, job_id })
    .catch(onStatus([403, 404, 410], undefined));
  return typeof answer?.data === "string" ? trimActionsLog(answer.data) : undefined;
}

/** The check runs and the statuses of a commit. */
export async function listChecks(octokit: Client, here: Repo, ref: string): Promise<HostCheck[]> {
  const query = { ...here, per_page: 100, ref };
  // A token may lack the right to read either kind. Comments are then still followed.
  const runs = await octokit
    .paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", query)
    .catch(onStatus([403, 404, 422], []));
  const statuses = await octokit
    .paginate("GET /repos/{owner}/{repo}/commits/{ref}/statuses", query)
    .catch(onStatus([403, 404], []));
  const checks = [
    ...runs.map(({ id, name, conclusion, app, output }) => ({
      name,
      state: CHECK_STATES[conclusion ?? "pending"],
      readLog: async () =>
        (app?.slug === "github-actions" ? await readJobLog(octokit, here, Number(id)) : undefined) ??
        [output.title, output.summary, output.text].filter(Boolean).join("\n"),
    })),
    // The latest status comes first.
    ...statuses
      .filter(({ context }, at) => statuses.findIndex((other) => other.context === context) === at)
      .map(({ context, state, description }) => ({
        name: context,
        state: CHECK_STATES[state],
        readLog: async () => description ?? "",
      })),
  ];
  return checks.flatMap(({ state, ...check }) => (state ? { ...check, state } : []));
}
