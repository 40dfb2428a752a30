import type { FindingInput, Plugin, Subtask } from "forge-agent";
import type { CodeGraph } from "forge-agent/api";
import { builtBefore } from "#shared";
import { languageOf } from "#syntax";
import { isEntryPoint } from "./entry-points.js";
import { readFilesBuiltBy } from "./files-built.js";

/** Where one subtask's code uses another's, and no test can run it. */
export function untestedSeams(
  subtasks: readonly Subtask[],
  built: ReadonlyMap<string, string[]>,
  changed: readonly string[],
  graph: CodeGraph,
): FindingInput[] {
  const filesOf = (id: string) => built.get(id) ?? [];
  return subtasks.flatMap((subtask): FindingInput[] => {
    const before = builtBefore(subtasks, subtask);
    const theirs = [...before].flatMap(filesOf);
    const joining = filesOf(subtask.id).filter(
      (path) => !graph.isTest(path) && graph.importsOf(path).some((used) => theirs.includes(used)),
    );
    const [file] = joining;
    const later = [...filesOf(subtask.id), ...changed.filter((path) => !theirs.includes(path))];
    // What a test in another language runs can't be seen, so assume that it covers the code.
    const mayBeScripted = later.some((path) => graph.isTest(path) && languageOf(path) !== languageOf(file ?? ""));
    if (!file || mayBeScripted || graph.testsThatMayRun(joining).length > 0) return [];
    const used = graph.importsOf(file).find((path) => theirs.includes(path));
    return [
      {
        code: "seam_untested",
        // Few projects test their `main`.
        severity: joining.every((path) => isEntryPoint(graph, path)) ? "note" : "review",
        message: `${file} (${subtask.id}) uses ${used} from an earlier subtask, and no test runs the two together. Add one, with no mock between them.`,
        file,
        subtask: subtask.id,
      },
    ];
  });
}

export default {
  name: "integration-test-requirement",
  apiVersion: 1,
  description: "Requires a test across two subtasks if one builds on the other.",
  needs: ["graph"],
  apply(forge) {
    forge.hooks.prompt.tap("integration-test-requirement", ({ role, epic, subtask, sections }) => {
      if (role === "worker" && subtask?.depends_on.length && epic?.kind === "feature")
        sections.push({
          title: "Test across subtasks",
          text: `This builds on ${subtask.depends_on.join(", ")}. Where your code uses that work, add a test that runs both together, with no mock between them.`,
        });
    });
    forge.hooks.review.tapPromise("integration-test-requirement", async ({ epic, subtasks, change, commit }) => {
      if (epic.kind !== "feature" || subtasks.every(({ depends_on }) => depends_on.length === 0)) return [];
      const built = new Map<string, string[]>();
      for (const { id } of subtasks) built.set(id, await readFilesBuiltBy(forge, epic.id, id));
      const changed = change.files.map(({ path }) => path);
      return untestedSeams(subtasks, built, changed, await (await forge.use("graph")).at(commit));
    });
  },
} satisfies Plugin;
