import type { ProjectFiles } from "forge-agent";
import { quote } from "forge-agent/kit";
import { listAt, stringsAt, type Table, tableAt } from "#kit";
import { type Job, readSteps } from "../steps.js";
import { isScalar, readYaml } from "./yaml.js";

const FILE = ".gitlab-ci.yml";

/** A job with the keys of the templates that it extends. */
function extended(file: Table, name: string, within: string[] = []): Table {
  if (within.includes(name)) return {};
  const job = tableAt(file, name);
  const layers = [...stringsAt(job, "extends").map((parent) => extended(file, parent, [...within, name])), job];
  const variables = Object.assign({}, ...layers.map((layer) => tableAt(layer, "variables")));
  return Object.assign({}, ...layers, { variables });
}

/** The scripts of each job in .gitlab-ci.yml, except deployments, releases and manual jobs. Includes aren't followed. */
export async function readGitLabJobs({ top }: ProjectFiles): Promise<Job[]> {
  const file = await readYaml(top, FILE);
  return Object.keys(file).flatMap((name) => {
    const job: Table = { before_script: file.before_script, ...tableAt(file, "default"), ...extended(file, name) };
    const isSkipped = name.startsWith(".") || job.environment || job.release || job.when === "manual";
    const limits = JSON.stringify([job.only, job.rules]);
    const isForSomeRefs = (job.only || /CI_COMMIT_(TAG|BRANCH|REF)/.test(limits)) && !limits.includes("merge_request");
    if (isSkipped || isForSomeRefs || !job.script) return [];
    const variables = Object.entries({ ...tableAt(file, "variables"), ...tableAt(job, "variables") })
      // A value with a `$` mostly names one of GitLab's own variables.
      .filter(([key, value]) => /^\w+$/.test(key) && isScalar(value) && !`${value}`.includes("$"))
      .map(([key, value]) => `${key}=${quote(`${value}`)}`);
    const lines = [...listAt(job, "before_script"), ...listAt(job, "script")].flat(10).filter(isScalar);
    return { source: `${FILE}, job ${name}`, steps: readSteps(lines.join("\n"), ".", variables) };
  });
}
