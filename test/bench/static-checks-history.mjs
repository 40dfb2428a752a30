// False alarms of the static checks: runs them alone on each of the last commits of real repositories, against its parent.
//   npm run build && node test/bench/static-checks-history.mjs [-n 100] [--skip 0] [--notes] REPOSITORY...

import { parseArgs } from "node:util";
import { readChange } from "../../dist/kernel/git/change.js";
import { runStaticChecks } from "../../dist/kernel/proof/checks.js";
import { openHost } from "../../dist/kernel/session/open-host.js";
import { builtins } from "../../dist/plugins/builtins.js";
import plugins from "../../dist/quality/checks/index.js";
import { readProject } from "../../dist/studio/loader/read-project.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    n: { type: "string", default: "100" },
    skip: { type: "string", default: "0" },
    notes: { type: "boolean" },
  },
});
const commitsWith = {};
let total = 0;

for (const cwd of positionals) {
  const host = await openHost((await readProject({ cwd, builtins, configRoot: null })).loaded);
  const checks = host.checks.filter((check) => plugins.some(({ name }) => name === check.name));
  const range = ["--no-merges", "--min-parents=1", `--skip=${values.skip}`, `-n${values.n}`];
  for (const commit of (await host.repository.git(["rev-list", ...range, "HEAD"])).split("\n").filter(Boolean)) {
    // A partial clone may lack some files.
    const change = await readChange(host.repository, `${commit}^`, commit).catch(({ message }) =>
      console.log(`${commit} is left out: ${message}`),
    );
    if (!change) continue;
    const { findings } = await runStaticChecks(host, checks, change, new AbortController().signal);
    total++;
    for (const kind of new Set(findings.map(({ severity, code }) => `${severity} ${code}`)))
      commitsWith[kind] = (commitsWith[kind] ?? 0) + 1;
    for (const { severity, code, file, line, message, evidence } of findings)
      if (code !== "ci_changed" && (severity !== "note" || values.notes))
        console.log(
          `${cwd} ${commit.slice(0, 8)} ${severity} ${code} ${file}:${line} ${message.split(". ")[0]} | ${evidence ?? ""}`,
        );
  }
  await host.close();
}

console.log(`${total} commits`);
for (const [kind, count] of Object.entries(commitsWith).sort())
  console.log(`${kind}: ${count} (${((100 * count) / total).toFixed(1)}%)`);
