import { join } from "node:path";
import type { ProjectFiles, Workspace } from "forge-agent";
import {
  installWithMise,
  listInstallations,
  managedFolders,
  type Pin,
  prependPath,
  readPin,
  selectVersion,
  type VersionedTool,
  withVariables,
} from "#kit";

const JDK: VersionedTool = {
  title: "JDK",
  command: ["javac", "-version"],
  lineParts: 1,
  managers: [installWithMise("java")],
  installations: () => [
    ...listInstallations("/usr/lib/jvm", ".sdkman/candidates/java", ".jdks", ...managedFolders("java")),
    ...listInstallations("/Library/Java/JavaVirtualMachines").map((folder) => join(folder, "Contents/Home")),
  ],
  variables: (installation) => ({ JAVA_HOME: installation }),
};

const RELEASE = /<(?:maven\.compiler\.(?:release|source)|java\.version|release)>(\d{2})</;

export async function readJavaPin(project: ProjectFiles): Promise<Pin | undefined> {
  const pinned = await readPin(project, [".java-version"], ["java"]);
  // Vendors number their updates differently, so only the feature release counts. Java 8 calls itself 1.8.
  if (pinned) return { ...pinned, range: pinned.range.replace(/^1\./, "").replace(/\..*/, "").replace(/^8$/, "1.8") };
  const release = (await project.tree.read("pom.xml"))?.match(RELEASE)?.[1];
  return release ? { range: `>=${release}`, source: "pom.xml" } : undefined;
}

export async function selectJdk(workspace: Workspace, options?: { refresh: boolean }) {
  // The build tools prefer JAVA_HOME to PATH.
  const home = workspace.env.JAVA_HOME;
  const usual = home ? withVariables(workspace, prependPath(workspace, join(home, "bin"))) : workspace;
  return selectVersion(usual, JDK, await readJavaPin(workspace), options);
}
