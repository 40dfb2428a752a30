import type { PerFileCheckModule } from "forge-agent";

/** What Python, its tests or its installer write beside the code. */
const ARTIFACT =
  /(^|\/)((__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis)\/|\.coverage$)|^(src\/)?[^/]+\.egg-info\//;

/** Without a .gitignore, a run of the tests looks like a change. Removing such files from git is a real change. */
export const { each, conclude } = {
  each: ({ path }) => ({ facts: { isArtifact: ARTIFACT.test(path) } }),
  conclude(files, _options, tools) {
    if (!files.every(({ facts }) => facts.isArtifact)) return [];
    const present = new Set(tools.list("after"));
    if (!files.every(({ path }) => present.has(path))) return [];
    const message = `Only what Python left behind differs from the base, such as ${files[0]?.path}. Make the change, and have git ignore these files.`;
    return [{ code: "empty_diff", severity: "fail", message }];
  },
} satisfies PerFileCheckModule<unknown, unknown, { isArtifact: boolean }>;
