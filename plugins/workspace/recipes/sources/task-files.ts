import type { ProjectFiles, Tree } from "forge-agent";
import { type Job, readSteps } from "../steps.js";

const FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};
const TEST_TARGETS = ["test", "tests", "check"];
const VARIABLE = /^(?:export\s+)?(\w+)\s*[:?]*=\s*(.*)$/gm;
const RULE = /^@?([^\s:#=][^:\n]*):(?!:?=)([^\n]*)((?:\n(?:[ \t][^\n]*|(?:#|if|else|endif)[^\n]*)?(?=\n|$))*)/gm;

interface Target {
  needs: string[];
  script: string;
}

/** Reads the targets of a Makefile or justfile, well enough to tell what each one runs. The tool itself runs them. */
async function readTargets(tool: string, tree: Tree): Promise<Map<string, Target>> {
  const file = FILES[tool]?.find(tree.has);
  const source = ((file && (await tree.read(file))) ?? "").replace(/\r/g, "").replace(/\\\n\s*/g, " ");
  const values = new Map([...source.matchAll(VARIABLE)].map(([, name, value = ""]) => [name, value]));
  values.set("MAKE", "make");
  const expand = (text: string) =>
    text.replace(/\$[({](\w+)[)}]|\{\{\s*(\w+)\s*\}\}/g, (_, make, just) => values.get(make ?? just) ?? "");
  const targets = new Map<string, Target>();
  for (const [, head = "", needs = "", body = ""] of source.matchAll(RULE)) {
    // In a justfile, the words after the name are parameters.
    const names = head
      .trim()
      .split(/\s+/)
      .slice(0, tool === "just" ? 1 : undefined);
    const [listed = "", ...inline] = needs.replace(/#.*/, "").split(";");
    const script = expand(expand([...inline, body].join("\n"))).replace(/^\s*[-@+]+/gm, "");
    for (const name of names) {
      const known = targets.get(name);
      targets.set(name, {
        needs: [...(known?.needs ?? []), ...(expand(listed).match(/[\w./-]+/g) ?? [])],
        script: `${known?.script ?? ""}\n${script}`,
      });
    }
  }
  return targets;
}

/** The scripts behind a call of `make` or `just`. Each prerequisite is given as a call of its own. */
export async function readTaskScripts([tool = "", ...args]: readonly string[], tree: Tree): Promise<string[]> {
  if (!Object.hasOwn(FILES, tool)) return [];
  const targets = await readTargets(tool, tree);
  const named = args.filter((word) => !/^(-|\d+$|\$)|=/.test(word));
  const first = [...targets.keys()].filter((name) => !name.startsWith(".")).slice(0, 1);
  return (named.length > 0 ? named : first).flatMap((name) => {
    const { needs = [], script = "" } = targets.get(name) ?? {};
    return [...needs.filter((need) => targets.has(need)).map((need) => `${tool} ${need}`), script];
  });
}

export async function readTaskJobs({ tree, path }: ProjectFiles): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const [tool, names] of Object.entries(FILES)) {
    const targets = await readTargets(tool, tree);
    const target = TEST_TARGETS.find((name) => targets.has(name));
    if (target) jobs.push({ source: `${names.find(tree.has)}`, steps: readSteps(`${tool} ${target}`, path) });
  }
  return jobs;
}
