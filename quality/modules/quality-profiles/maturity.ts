import type { Repository } from "forge-agent";
import { splitNul } from "#kernel";
import { languageOf } from "#syntax";
import type { Level } from "./profiles.js";

export interface Maturity {
  commits: number;
  sourceFiles: number;
  hasCi: boolean;
}

const YOUNG = { commits: 20, sourceFiles: 15 };
const MATURE = { commits: 500, sourceFiles: 150 };
const CI_FILES = [".github/workflows/", ".gitlab-ci.yml", ".circleci/", "Jenkinsfile", "azure-pipelines.yml"];

export async function measureMaturity(repository?: Repository): Promise<Maturity> {
  const [commits, listing] = await Promise.all([
    repository?.gitOrUndefined(["rev-list", "--count", `--max-count=${MATURE.commits}`, "HEAD", "--"]),
    repository?.gitOrUndefined(["ls-files", "-z"]),
  ]);
  const paths = splitNul(listing ?? "");
  return {
    commits: Number(commits ?? 0),
    sourceFiles: paths.filter(languageOf).length,
    hasCi: paths.some((path) => CI_FILES.some((start) => path.startsWith(start))),
  };
}

export function levelFor({ commits, sourceFiles, hasCi }: Maturity): Level {
  if (commits < YOUNG.commits && sourceFiles < YOUNG.sourceFiles) return "lightweight";
  return hasCi && commits >= MATURE.commits && sourceFiles >= MATURE.sourceFiles ? "strict" : "standard";
}
