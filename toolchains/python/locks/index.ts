import type { LockFormat } from "#kit";
import { pdm, pipenv, poetry } from "./content-hashes.js";
import { uv } from "./uv.js";

const manifests = ["pyproject.toml"];

export default [
  { name: "uv.lock", manifests, command: "uv lock", mismatches: uv },
  { name: "poetry.lock", manifests, command: "poetry lock", mismatches: poetry },
  { name: "pdm.lock", manifests, command: "pdm lock --update-reuse", mismatches: pdm },
  { name: "Pipfile.lock", manifests: ["Pipfile"], command: "pipenv lock", mismatches: pipenv },
] satisfies LockFormat[];
