import type { Workspace } from "forge-agent";
import { installWithMise, listInstallations, managedFolders, readPin, selectVersion, type VersionedTool } from "#kit";

export const GO: VersionedTool = {
  title: "Go",
  // Asked outside the module, which may name a version that set-up has yet to download.
  command: ["go", "-C", "/", "version"],
  lineParts: 2,
  managers: [installWithMise("go")],
  installations: () =>
    listInstallations("sdk", ".goenv/versions", ...managedFolders("golang", "go")).flatMap((folder) => [
      folder,
      `${folder}/go`,
    ]),
  variables: (installation) => ({ GOROOT: installation }),
};

/** `go` itself fetches the version that go.mod names. */
export const selectGo = async (workspace: Workspace, options?: { refresh: boolean }) =>
  selectVersion(workspace, GO, await readPin(workspace, [".go-version"], ["golang", "go"]), options);
