import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import {
  type Change,
  clip,
  type FileChange,
  type Forge,
  type Formatter,
  StepFailed,
  type Workspace,
} from "forge-agent";
import { changeWithin, type FormatRequest, messageOf, type ProjectHandle, readChange, relativeTo } from "#kernel";
import { isFormatter } from "#kit";
import { someOf } from "#shared";
import { formatFiles } from "./format-files.js";

const MAX_SECONDS = 180;
/** A test may depend on each byte of its data, and vendored code is someone else's. */
const NOT_TO_FORMAT =
  /(^|\/)(test_?data|(__)?(fixtures?|snapshots)(__)?|goldens?|vendor|third[_-]party|node_modules)\//;

type Edits = Record<string, string>;

/** The worker's tree with its changed files formatted. Whatever goes wrong, the files stay as the worker left them. */
export async function formatWork(forge: Forge, request: FormatRequest): Promise<string> {
  const { base, tree, signal, memo, emit } = request;
  const whole = await readChange(forge.repository, base, tree);
  if (whole.files.length === 0) return tree;
  const atBase = await forge.listProjects({ commit: base, signal });
  const atHead = await forge.listProjects({ commit: base, tree, signal, memo });
  const undecodable = await findNonUtf8Files(forge, whole);
  const edits: Edits = {};
  for (const head of atHead) {
    // A project that the worker has started has no settings but its own.
    const project = atBase.find((other) => isSameProject(other, head)) ?? head;
    const change = changeWithin(project.path, whole);
    const inner = atHead.filter(({ path, toolchain }) => toolchain === head.toolchain && relativeTo(head.path, path));
    const files = change.files.filter((file) => {
      const path = posix.join(project.path, file.path);
      const isOthers = inner.some((other) => other !== head && relativeTo(other.path, path));
      const isText = file.after !== null && !undecodable.includes(path);
      return isText && file.churn > 0 && !isOthers && !forge.isGenerated(path) && !NOT_TO_FORMAT.test(file.path);
    });
    try {
      const formatted = await formatProject(forge, project, change, files);
      Object.assign(edits, await dropRegressions(forge, request, head, change, formatted));
    } catch (error) {
      signal.throwIfAborted();
      emit({
        type: "format_failed",
        notice: `warning: the worker's files stay unformatted. ${clip(messageOf(error), 300)}`,
      });
    }
  }
  const files = Object.keys(edits);
  if (files.length > 0) emit({ type: "files_formatted", files, notice: `formatted ${someOf(files, 4)}` });
  return forge.repository.edit(tree, edits);
}

const isSameProject = (a: ProjectHandle, b: ProjectHandle) => a.path === b.path && a.toolchain === b.toolchain;

/** The changed files that aren't UTF-8. Their text has a replacement character, so bytes would be lost on the way back. */
async function findNonUtf8Files({ repository }: Forge, { files, head }: Change): Promise<string[]> {
  const suspects = files.filter(({ after }) => after?.includes("\ufffd")).map(({ path }) => path);
  const blobs = await repository.read.blobs(suspects.flatMap((path) => head.blobId(path) ?? []));
  return suspects.filter((_, index) => !blobs[index] || !isUtf8(blobs[index]));
}

/** By paths in the repository. */
async function formatProject(
  forge: Forge,
  project: ProjectHandle,
  change: Change,
  files: FileChange[],
): Promise<Edits> {
  if (files.length === 0) return {};
  const known = ((await project.toolchain.linters?.(project)) ?? []).filter(isFormatter);
  const formatters = [...known, ...ownCommand(project)];
  if (!formatters.some((formatter) => formatter.select(files.map(({ path }) => path)).length > 0)) return {};
  const seconds = Math.min(forge.secondsFor("test"), MAX_SECONDS);
  const texts = await project.withLinters((workspace) => {
    const run: Workspace["run"] = (command, options) => workspace.run(command, { seconds, ...options });
    return formatFiles({ ...workspace, run }, formatters, change, files);
  });
  return Object.fromEntries([...texts].map(([path, text]) => [posix.join(project.path, path), text]));
}

/** `project.commands.format` is a check, but many such commands also rewrite files. This uses it as a formatter. */
function ownCommand({ commands: { format: command }, toolchain }: ProjectHandle): Formatter[] {
  if (!command) return [];
  const named = command.split(/[\s"';&|=]+/).map((word) => posix.normalize(word));
  const isSource = (path: string) => ["code", "test"].includes(toolchain.roleOf(path)) && !named.includes(path);
  return [
    {
      name: `\`${command}\``,
      failsOnChange: true,
      select: (paths) => paths.filter(isSource),
      format: (workspace) => workspace.run(command),
    },
  ];
}

/**
 * Drops the formatting of each file in which the project's checks then find more problems. That happens if the task
 * changes the style, or if a check passes its own flags to the formatter.
 */
async function dropRegressions(
  forge: Forge,
  { base, tree, signal, memo }: FormatRequest,
  head: ProjectHandle,
  change: Change,
  edits: Edits,
): Promise<Edits> {
  if (Object.keys(edits).length === 0) return edits;
  const paths = change.files.map(({ path }) => path).filter(change.head.has);
  const findProblems = async (project?: ProjectHandle) => {
    const inspections = await project?.inspect(paths).catch((error: unknown) => {
      if (error instanceof StepFailed) return [];
      throw error;
    });
    const problems = inspections?.flatMap(({ configured, diagnostics }) => (configured ? diagnostics : [])) ?? [];
    return problems.map(({ file }) => file && posix.join(head.path, file));
  };
  // The proof asks for the same inspection next, and finds it in the memo.
  const edited = await forge.listProjects({
    commit: base,
    tree: await forge.repository.edit(tree, edits),
    signal,
    memo,
  });
  const after = await findProblems(edited.find((project) => isSameProject(project, head)));
  if (!after.some((file) => file === undefined || file in edits)) return edits;
  const before = await findProblems(head);
  const count = (problems: typeof after, path: string) => problems.filter((file) => (file ?? path) === path).length;
  return Object.fromEntries(Object.entries(edits).filter(([path]) => count(after, path) <= count(before, path)));
}
