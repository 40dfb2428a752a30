// Holds the files that each section of a prompt names against those that real commits changed. A commit's message is
// the task, and its parent the base. No model is asked:  node test/bench/context.mjs COMMITS REPOSITORY...
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Epic, Subtask } from "forge-agent";
import { openForge } from "#internal";
import { git, readChange } from "#kernel";
import { builtins } from "../../dist/plugins/builtins.js";

const MOST_FILES = 20;
/** These repeat the task or the project's own words, and guess nothing. */
const GIVEN = /^(Epic |This subtask|Project instructions|How to finish|Commands|Recent commit)/;

const [count, ...repositories] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "forge-bench-"));
process.env.XDG_CACHE_HOME = join(scratch, "cache");
for (const name of Object.keys(process.env)) if (/^FORGE_|_API_KEY$/.test(name)) delete process.env[name];
const { signal } = new AbortController();

/** The latest commits that edit some of the product's source, and aren't sweeping. Oldest first. */
async function sample({ repository, roleOf }) {
  const log = await repository.git(["log", "--no-merges", "--min-parents=1", "--format=%H %P"]);
  const commits = [];
  for (const [commit, base] of log.split("\n").map((line) => line.split(" "))) {
    if (commits.length === Number(count)) break;
    // A partial clone may lack a file.
    const change = await readChange(repository, base, commit).catch(() => undefined);
    const edited = change?.files.filter(({ path, before }) => before !== null && roleOf(path) === "code");
    if (!edited?.length || change.files.length > MOST_FILES) continue;
    const [title, ...body] = (await repository.git(["log", "-1", "--format=%B", commit])).split("\n");
    const epic = Epic.parse({ id: "E", title: title.slice(0, 200), description: body.join("\n").trim() });
    commits.unshift({ base, change, epic, edited: edited.map(({ path }) => path) });
  }
  return commits;
}

/** Each section's files in order. Of a line that begins with a file, only that one: the rest are facts about it. */
function sectionsOf(prompt, tree) {
  const sections = prompt.split(/^## /m).slice(1);
  return sections.flatMap((text) => {
    const [title, ...lines] = text.split("\n");
    const files = lines.flatMap((line) => {
      const named = line.split(/[\s,;:()]+/).map((word) => word.replace(/\.$/, ""));
      const known = named.filter(tree.has);
      return /^- \S+;/.test(line) ? known.slice(0, 1) : known;
    });
    return GIVEN.test(title) || files.length === 0 ? [] : { title, files: [...new Set(files)], size: text.length };
  });
}

const rows = new Map();
let total = 0;

function score(name, { files, size }, { change }, graph, { given = [], promptSize }) {
  const changed = new Set(change.files.map(({ path }) => path));
  const added = change.files.flatMap(({ after, changedLines }) => {
    const lines = after?.split("\n") ?? [];
    return changedLines.map((line) => lines[line - 1]);
  });
  const words = new Set(added.join(" ").split(/\W+/));
  const isUsed = (path) => changed.has(path) || graph.exportsOf(path).some((one) => !one.owner && words.has(one.name));
  const guessed = files.filter((path) => !given.includes(path));
  if (guessed.length === 0) return;
  const row = rows.get(name) ?? { shown: 0, named: 0, changed: 0, used: 0, first: 0, any: 0, share: 0 };
  rows.set(name, row);
  row.shown++;
  row.named += guessed.length;
  row.changed += guessed.filter((path) => changed.has(path)).length;
  row.used += guessed.filter(isUsed).length;
  row.first += Number(changed.has(guessed[0]));
  row.any += Number(guessed.some((path) => changed.has(path)));
  row.share += size / promptSize;
}

for (const [index, source] of repositories.entries()) {
  const cwd = join(scratch, `${index}`);
  await git(["clone", "--quiet", "--shared", "--no-checkout", resolve(source), cwd], { cwd: scratch });
  const session = await openForge({ cwd, builtins });
  const { forge } = session;
  const commits = await sample(forge);
  const moveTo = (commit) => forge.repository.git(["update-ref", "HEAD", commit]);
  // The memory holds only what came before the sample.
  await moveTo(commits[0].base);
  await session.commands.find(({ name }) => name === "memory migrate").run({ options: {}, signal, print() {} });

  for (const one of commits) {
    const { base, epic, edited, change } = one;
    await moveTo(base);
    const { notes } = await session.plan(epic, signal);
    const graph = await (await forge.use("graph")).at(base);
    const subtask = (files) => Subtask.parse({ id: epic.id, title: epic.title, files });
    const requests = {
      worker: { role: "worker", subtask: subtask([]), notes },
      "worker, given the edited source files": { role: "worker", subtask: subtask(edited) },
      planner: { role: "decomposer" },
    };
    for (const [reader, request] of Object.entries(requests)) {
      const prompt = await forge.prompt({ epic, commit: base, ...request }, signal);
      const known = { given: request.subtask?.files, promptSize: prompt.length };
      for (const section of sectionsOf(prompt, change.base))
        score(`${reader}: ${section.title}`, section, one, graph, known);
    }
  }
  total += commits.length;
  console.log(`${source}: ${commits.length} commits`);
  await session.close();
}
rmSync(scratch, { recursive: true });

const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const table = [...rows].sort().map(([name, row]) => [
  name,
  {
    shown: `${row.shown} of ${total}`,
    files: row.named,
    changed: percent(row.changed, row.named),
    "changed or used": percent(row.used, row.named),
    "first changed": percent(row.first, row.shown),
    "any changed": percent(row.any, row.shown),
    "of the prompt": percent(row.share, row.shown),
  },
]);
console.table(Object.fromEntries(table));
