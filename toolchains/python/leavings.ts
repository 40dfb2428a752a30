import type { CheckModule } from "forge-agent";

/** What running Python, its tests or its installer writes beside the code. */
const LEAVINGS =
  /(^|\/)((__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis)\/|\.coverage$)|^(src\/)?[^/]+\.egg-info\//;

/** Without a .gitignore, a run of the tests looks like a change. To take such files out of git is a real one. */
export default ((files, _options, { list }) => {
  if (!files.every(({ path }) => LEAVINGS.test(path))) return [];
  const present = new Set(list("after"));
  if (!files.every(({ path }) => present.has(path))) return [];
  const message = `Only what Python left behind differs from the base, such as ${files[0]?.path}. Make the change, and have git ignore these files.`;
  return [{ code: "empty_diff", severity: "fail", message }];
}) satisfies CheckModule["default"];
