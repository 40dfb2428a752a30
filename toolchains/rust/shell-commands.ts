import { posix } from "node:path";
import type { ProjectFiles, ShellCommands } from "forge-agent";
import { quote } from "forge-agent/kit";
import { listAt, stringsAt, valueAt } from "#kit";
import { parseManifest, readWorkspaceFlags } from "./project.js";

export async function shellCommands({ tree }: ProjectFiles, tests: string[]): Promise<ShellCommands> {
  const cargo = async (verb: string) => ["cargo", verb, ...(await readWorkspaceFlags(tree))].join(" ");
  const whole = { build: await cargo("build"), test: await cargo("test") };
  for (const file of tests.filter((path) => /(^|\/)tests\/[^/]+\.rs$/.test(path))) {
    const crate = posix.dirname(posix.dirname(file));
    const manifest = parseManifest(await tree.read(posix.join(crate, "Cargo.toml")));
    const [name] = stringsAt(manifest, "package", "name");
    const declared = listAt(manifest, "test").find((test) => valueAt(test, "path") === posix.relative(crate, file));
    const isTarget = declared || valueAt(manifest, "package", "autotests") !== false;
    const [target = posix.parse(file).name] = stringsAt(declared, "name");
    if (name && isTarget) return { ...whole, someTests: `cargo test -p ${quote(name)} --test ${quote(target)}` };
  }
  return { ...whole, someTests: `${whole.test} PART_OF_A_NAME` };
}
