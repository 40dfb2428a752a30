import type { Change, Overlay, TestResult, Tripwire } from "forge-agent";
import { nodesOf, parse, sourceSteps } from "forge-agent/kit";
import type { Edits } from "#kernel";
import { lineAt, type SourceSteps, splice } from "#kit";
import { mergeCMake } from "./cmake-merge.js";
import { functionsIn, programExpectations } from "./expectations.js";
import { isCMake, isCompiled, THIRD_PARTY } from "./layout.js";

const shared = sourceSteps(new URL("./dialect.js", import.meta.url).href);
const PROGRAMS_WIRED = 2;
const GOOGLE_MAIN =
  "#include <gtest/gtest.h>\nint main(int argc, char** argv) { testing::InitGoogleTest(&argc, argv); return RUN_ALL_TESTS(); }\n";

/** A file that does nothing, but still gives its program an entry point if the real one did. */
function blankFor(path: string, text: string): string {
  const root = parse(path, text);
  const main = root && functionsIn(root).get("main");
  if (main) return main.text().includes("RUN_ALL_TESTS") ? GOOGLE_MAIN : "int main(void) { return 0; }\n";
  const lines = root ? nodesOf(root, "preproc_def", "preproc_include").map((node) => node.text().trim()) : [];
  const asksForMain = lines.find((line) => /(CATCH|DOCTEST)_CONFIG_\w*MAIN/.test(line));
  const framework = lines.find((line) => /(catch|doctest)\.h/.test(line));
  return asksForMain && framework ? `${asksForMain}\n${framework}\n` : "typedef int forge_blank;\n";
}

/** Scripts name files through loops, variables and functions, so a new file that an overlay takes out is left blank. */
function withBlanks({ files, base }: Change, overlay: Overlay): Overlay {
  const scripts = files.filter(({ path }) => isCMake(path));
  const blanks: Edits = {};
  for (const { path, after } of scripts.length > 0 ? files : []) {
    if (after === null || base.has(path) || !overlay.restore?.includes(path)) continue;
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (isCompiled(path)) blanks[path] = blankFor(path, after);
    else if (isCMake(path)) blanks[path] = after;
    else if (scripts.some((script) => script.after?.includes(name) && !script.before?.includes(name)))
      blanks[path] = "";
  }
  return { ...overlay, edits: { ...blanks, ...overlay.edits } };
}

/** A test that is a whole program can't be copied within its file, so its expectation is made wrong where it stands. */
async function programWires(
  { head }: Change,
  candidates: TestResult[],
  taken: Edits,
): Promise<Required<Omit<Tripwire, "restore">>> {
  const [edits, tests]: [Edits, TestResult[]] = [{}, []];
  const wires: Tripwire["wires"] = [];
  const seen = new Set(Object.keys(taken));
  for (const test of candidates) {
    const { file, id, line } = test;
    if (!file || line || seen.has(file) || wires.length === PROGRAMS_WIRED) continue;
    seen.add(file);
    const text = (await head.read(file)) ?? "";
    const root = parse(file, text);
    const [wrong] = root ? programExpectations(root) : [];
    if (!wrong) continue;
    edits[file] = splice(text, [wrong]);
    tests.push(test);
    const evidence = `${id} passed with \`${wrong.text}\` in place of \`${text.slice(wrong.start, wrong.end)}\``;
    wires.push({ marker: id, file, line: lineAt(text, wrong.start), evidence });
  }
  return { edits, only: { tests }, wires };
}

export const steps: SourceSteps = {
  ...shared,
  // A project uses only part of a library that it vendors.
  markers: (change, paths, reading) =>
    shared.markers(
      change,
      paths.filter((path) => !THIRD_PARTY.test(path)),
      reading,
    ),
  async successors(change, gone, added, reading) {
    const matches = await shared.successors(change, gone, added, reading);
    const origins = new Map(change.files.map(({ path, movedFrom }) => [path, movedFrom]));
    // A whole program is the same test while it is built from the same file. The original tests judge what that file says.
    for (const old of gone.filter(({ id, file, line }) => file && !line && !matches[id])) {
      const isSuccessor = ({ id, file = "", line }: TestResult) =>
        !line && (origins.get(file) ?? file) === old.file && !Object.values(matches).includes(id);
      const successor = added.find(isSuccessor);
      if (successor) matches[old.id] = successor.id;
    }
    return matches;
  },
  async originalTests(change, keeps, reading) {
    const overlay = await shared.originalTests(change, keeps, reading);
    if (!overlay) return undefined;
    const scripts = mergeCMake(change, keeps);
    const only = Object.keys(scripts).length > 0 ? undefined : overlay.only;
    return withBlanks(change, { ...overlay, edits: { ...overlay.edits, ...scripts }, only });
  },
  async testsOnBase(change, reading) {
    const overlay = await shared.testsOnBase(change, reading);
    return overlay && withBlanks(change, overlay);
  },
  async tripwire(change, candidates, reading) {
    const cases = await shared.tripwire(
      change,
      candidates.filter(({ line }) => line),
      reading,
    );
    const programs = await programWires(change, candidates, cases?.edits ?? {});
    if (programs.wires.length === 0) return cases;
    return {
      edits: { ...cases?.edits, ...programs.edits },
      only: { files: cases?.only?.files, tests: [...(cases?.only?.tests ?? []), ...(programs.only.tests ?? [])] },
      wires: [...(cases?.wires ?? []), ...programs.wires],
    };
  },
};
