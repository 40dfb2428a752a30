import { join } from "node:path";
import type { ProjectFiles, Workspace } from "forge-agent";
import { requireTool } from "forge-agent/kit";
import {
  installWithMise,
  listInstallations,
  managedFolders,
  type Pin,
  readPin,
  selectVersion,
  stringsAt,
  type VersionedTool,
  withVariables,
} from "#kit";
import { parseManifest } from "./packages.js";

const NVM = `script="\${NVM_DIR:-$HOME/.nvm}/nvm.sh"; export NVM_DIR="$PWD"
. "$script" --no-use && nvm install -b --no-progress "$1" && ln -s versions/node/* tool`;
const FNM = 'fnm install --fnm-dir "$PWD" "$1" && ln -s node-versions/v*/installation tool';

const NODE: VersionedTool = {
  title: "Node.js",
  command: ["node", "--version"],
  lineParts: 1,
  // Older ones refuse the options with which Forge reads test results.
  supported: ">=20",
  managers: [installWithMise("node"), NVM, FNM],
  installations() {
    const { NVM_DIR = ".nvm", VOLTA_HOME = ".volta", FNM_DIR = ".local/share/fnm" } = process.env;
    const fnm = listInstallations(join(FNM_DIR, "node-versions"), ".fnm/node-versions");
    const others = [join(NVM_DIR, "versions/node"), join(VOLTA_HOME, "tools/image/node"), ".nodenv/versions"];
    return [
      ...listInstallations(...others, ...managedFolders("nodejs", "node")),
      ...fnm.map((folder) => join(folder, "installation")),
    ];
  },
};

export async function readNodePin(project: ProjectFiles): Promise<Pin | undefined> {
  const manifest = parseManifest(await project.tree.read("package.json"));
  const [declared] = ["volta", "engines"].flatMap((field) =>
    stringsAt(manifest, field, "node").map((range) => ({ range, source: `${field} in package.json` })),
  );
  return (await readPin(project, [".nvmrc", ".node-version"], ["nodejs", "node"])) ?? declared;
}

export const selectNode = async (workspace: Workspace, options?: { refresh: boolean }) =>
  selectVersion(workspace, NODE, await readNodePin(workspace), options);

export async function tools(workspace: Workspace): Promise<Record<string, string>> {
  const { env, unmet } = await selectNode(workspace, { refresh: true });
  return { node: await requireTool(withVariables(workspace, env), NODE.command), ...unmet };
}
