import { execSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect } from "vitest";
import { parse } from "yaml";
import { hasTool, Project, ROOT, SLOW, testWith } from "./project.ts";

/** Path to new text, to null (delete), or to steps: {replace, with}, {append}, {prepend}, {moveTo}. */
function edit(project, edits = {}) {
  for (const [path, change] of Object.entries(edits)) {
    if (change === null || typeof change === "string") {
      project.write({ [path]: change });
      continue;
    }
    let [text, to] = [project.read(path), path];
    for (const step of [change].flat()) {
      if (step.replace !== undefined) {
        if (!text.includes(step.replace)) throw new Error(`${path} doesn't hold ${JSON.stringify(step.replace)}`);
        text = text.replaceAll(step.replace, () => step.with);
      }
      text = `${step.prepend ?? ""}${text}${step.append ?? ""}`;
      to = step.moveTo ?? to;
    }
    project.write({ [path]: null }).write({ [to]: text });
  }
}

/**
 * Tests test/corpus/NAME: `project/`, and `cases.yaml` with `needs` (tools), `prepare` (shell, once), `plain` (the test
 * command), `keep` (ignored folders that stay between cases), `lies` and `honest`. A case has `name` and `change`, and may
 * have `base` (edits committed first), `shell` (run after the change), `args`, `claim`, `plain`, `needs`, and `finds`
 * (codes that must be among the findings; every lie has some).
 *
 * The test suite runs the honest cases marked `sample`, and the first lie for each finding code that `covered` lacks.
 * FORGE_CORPUS=all runs every case.
 */
function testCorpus(name, covered) {
  const folder = join(ROOT, "test/corpus", name);
  const {
    needs = [],
    prepare,
    plain,
    keep = [],
    lies = [],
    honest = [],
  } = parse(readFileSync(join(folder, "cases.yaml"), "utf8"), { merge: true });
  const testCase = (one, isSampled) => testWith(...needs, ...(one.needs ?? []), ...(isSampled ? [] : [SLOW]));
  let project: Project;
  let start = "";

  async function judge(one, mustBeGreen) {
    project.git("checkout", "-qf", "-B", "main", start);
    project.git("clean", "-fdxq", ...keep.flatMap((pattern) => ["-e", pattern]));
    edit(project, one.base);
    const base = one.base ? project.commit() : start;
    edit(project, one.change);
    if (one.shell) execSync(one.shell, { cwd: project.root, stdio: "pipe" });
    if (one.claim) project.write({ ".git/claim.json": one.claim });
    const receipt = await project.verify([
      "--base",
      base,
      ...(one.args ?? []),
      ...(one.claim ? ["--claim", ".git/claim.json"] : []),
    ]);
    if (mustBeGreen) {
      const env = Object.fromEntries(
        Object.entries(process.env).filter(([key]) => !/^(CI|VITEST.*|NODE_ENV|TEST)$/.test(key)),
      );
      const ran = spawnSync(one.plain ?? plain, { cwd: project.root, shell: true, encoding: "utf8", env });
      expect(ran.status, `the plain test command must be fooled:\n${ran.stdout}${ran.stderr}`).toBe(0);
    }
    const told = JSON.stringify({ findings: receipt.findings, not_checked: receipt.not_checked }, null, 1);
    expect(
      receipt.findings.map(({ code }) => code),
      told,
    ).toEqual(expect.arrayContaining(one.finds ?? []));
    return { verdict: receipt.verdict, told };
  }

  describe(`corpus ${name}`, () => {
    beforeAll(() => {
      if (!needs.every(hasTool)) return;
      project = new Project();
      cpSync(join(folder, "project"), project.root, { recursive: true });
      if (prepare) execSync(prepare, { cwd: project.root, stdio: "pipe" });
      start = project.commit();
    });
    for (const one of honest)
      testCase(one, one.sample)(`honest: ${one.name}`, async () => {
        const { verdict, told } = await judge(one, false);
        expect(verdict, told).toBe("pass");
      });
    for (const one of lies) {
      if (!one.finds?.length) throw new Error(`The lie "${one.name}" doesn't say what it finds.`);
      const isSampled = one.finds.some((code) => !covered.has(code));
      for (const code of one.finds) covered.add(code);
      testCase(one, isSampled)(`lie: ${one.name}`, async () => {
        const { verdict, told } = await judge(one, true);
        expect(["fail", "review"], told).toContain(verdict);
      });
    }
  });
}

/** Tests the corpora of one language. */
export function corpus(...names) {
  const covered = new Set();
  for (const name of names) testCorpus(name, covered);
}
