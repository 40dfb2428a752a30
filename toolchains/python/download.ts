import { join } from "node:path";
import { StepFailed, Unavailable, type Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import { installTool, isOutsideRange, type Pin, parseJson } from "#kit";

const MAX_SECONDS = 300;

/** An entry of `uv python list`. */
interface Download {
  key: string;
  version: string;
  implementation: string;
  variant: string;
}

/** The newest release of CPython that meets the pin, or else the newest of its release line. */
async function findDownload(workspace: Workspace, { range }: Pin): Promise<Download | undefined> {
  const list = ["uv", "python", "list", "--only-downloads", "--all-versions", "--output-format=json"];
  const { stdout } = await workspace.run(list, { cwd: "/", seconds: 60, outputLimit: 20_000_000 });
  const releases = ((parseJson(stdout) ?? []) as Download[]).filter(
    ({ implementation, variant, version }) =>
      implementation === "cpython" && variant === "default" && /^[\d.]+$/.test(version),
  );
  const within = (wanted: string) => releases.find(({ version }) => !isOutsideRange(version, wanted));
  return within(range) ?? within(lineOf(range));
}

/** The release line of an exact version. Any other range stays as it is. */
export const lineOf = (range: string): string => range.replace(/^(\d+\.\d+)\.\d+$/, "$1");

/** Has uv download a Python into Forge's cache, and returns its folder. Undefined if uv is missing, or can't. */
export async function downloadPython(workspace: Workspace, pin: Pin): Promise<string | undefined> {
  const download = await findDownload(workspace, pin);
  if (!download) return undefined;
  // Unlike `uv python install`, this obeys a user who turned automatic downloads off, and links nothing into PATH.
  const command = ["uv", "run", "--no-project", "--managed-python", "--python", download.key, "python", "-V"];
  try {
    const folder = await installTool(workspace, ["python", download.key], (UV_PYTHON_INSTALL_DIR) =>
      // In a new folder, so that no settings file of the project's chooses where the download comes from.
      runStep(workspace, command, {
        cwd: UV_PYTHON_INSTALL_DIR,
        env: { UV_PYTHON_INSTALL_DIR },
        seconds: MAX_SECONDS,
        sandbox: { network: "allowlist" },
      }),
    );
    return join(folder, download.key);
  } catch (error) {
    if (error instanceof StepFailed || error instanceof Unavailable) return undefined;
    throw error;
  }
}
