import { mkdirSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openForge } from "#internal";
import isolation from "../../../dist/plugins/isolation/index.js";
import workspace from "../../../dist/plugins/workspace/index.js";
import { Project, tempFolder } from "../../support/project.ts";

const LANGUAGES = ["typescript", "python", "go", "rust", "java", "cpp", "custom"];
const toolchains = await Promise.all(LANGUAGES.map((name) => import(`../../../dist/toolchains/${name}/index.js`)));

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/**
 * Opens Forge in this process, for a user whose home folder holds only `home`. `inSite` lends a worktree of HEAD,
 * `sh` runs one command in one, and `notices` is what the user was told.
 */
export async function sandboxFor({
  files = { README: "" },
  home = {},
  env = {},
  config = {},
  prepare,
  builtins = [],
} = {}) {
  const project = new Project(files);
  const HOME = writeFiles(tempFolder("home"), home);
  const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(userInfo().homedir, ".rustup");
  // `npm test` tells its children of the real home folder.
  for (const name of Object.keys(process.env)) if (/^npm_config_/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME, RUSTUP_HOME, ...env })) vi.stubEnv(name, value);
  const notices = [];
  vi.spyOn(console, "error").mockImplementation((notice) => notices.push(notice));
  await prepare?.(project, HOME);
  const session = await openForge({
    cwd: project.root,
    builtins: [workspace, ...isolation, ...toolchains.flatMap((module) => module.default), ...builtins],
    overrides: { isolation: "os", ...config },
  });
  onTestFinished(async () => {
    await session.close();
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
  const inSite = (work, request = {}) => {
    const where = request.root ? {} : { purpose: "work", commit: project.git("rev-parse", "HEAD") };
    return session.forge.withSite({ ...where, signal: new AbortController().signal, ...request }, work);
  };
  const sh = (command, request) => inSite(async (site) => (await site.run(command, { seconds: 300 })).output, request);
  return { project, HOME, notices, inSite, sh, session, forge: session.forge };
}

/** A commit that isn't on the target, as a worker's is not. */
export function unlanded(project, files) {
  project.git("checkout", "-q", "--detach");
  const commit = project.commit(files);
  project.git("checkout", "-q", "main");
  return commit;
}

/** Everything that a command can read of these folders, of its home, of its variables and of git's config. */
export const searchFor = (word, ...folders) =>
  `{ env; git config --list; cat /proc/[0-9]*/environ; grep -rsah ${word} . ~/ ${folders.map((path) => `"${path}"`).join(" ")}; } 2>&1 | grep -ao '${word}[a-z0-9-]*' | sort -u`;
