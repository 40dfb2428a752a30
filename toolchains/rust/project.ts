import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment, Role, Tree } from "forge-agent";
import { parseToml, type Table } from "#kit";

export function roleOf(path: string): Role {
  if (/(^|\/)(Cargo\.lock$|vendor\/)/.test(path)) return "lock";
  if (
    /(^|\/)(tests|benches|testdata|test[_-]data|snapshots|proptest-regressions)\/|\.snap$/.test(path) &&
    !path.endsWith("Cargo.toml")
  )
    return "test";
  if (/(^|\/)(tests?|test_(utils?|helpers?|support)|[^/]*_tests?)\.rs$/.test(path)) return "test";
  if (
    /(^|\/)(Cargo\.toml|\.cargo\/config(\.toml)?|\.config\/nextest\.toml|Makefile|[Jj]ustfile|[^/]*test[^/]*\.sh)$/.test(
      path,
    )
  )
    return "runner";
  return path.endsWith(".rs") ? "code" : "other";
}

/** Downloads only: the rest of Cargo's home holds programs, settings and credentials. */
export const caches = (env: Environment): string[] =>
  ["registry", "git"].map((folder) => join(env.CARGO_HOME ?? join(env.HOME ?? homedir(), ".cargo"), folder));

/** An empty table for a file that is absent or malformed, which Cargo will say better. */
export function parseManifest(text: string | null): Table {
  try {
    return parseToml(text);
  } catch {
    return {};
  }
}

/** Every member of a workspace, unless the project says which it means. */
export async function readWorkspaceFlags(tree: Tree): Promise<string[]> {
  const workspace = parseManifest(await tree.read("Cargo.toml")).workspace as Table | undefined;
  return workspace && !workspace["default-members"] ? ["--workspace"] : [];
}
