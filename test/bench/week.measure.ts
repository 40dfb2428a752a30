import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { median, tell } from "../support/measure.ts";
import { tinyProject } from "../support/tiny.ts";

const COUNT = Number(process.env.FORGE_TEST_EPICS ?? 1000);
const KEPT = 20;

/** Each worker prints 50 KB, so that logs which were never pruned would show. */
test("memory, disk and pace over many epics", async () => {
  const project = tinyProject({
    epics: Array.from({ length: COUNT }, (_, index) => ({ id: `e${index}`, title: "Count", kind: "chore" })),
    worker: "echo $FORGE_EPIC > count.txt; head -c 37500 /dev/urandom | base64",
    config: { retention: { epics: KEPT } },
  });
  const { child, seen, ended } = project.start(["run", "--once"]);
  const megabytes = (command) =>
    Number.parseInt(execSync(`${command} || true`, { cwd: project.root, stdio: "pipe" }), 10) / 1024;
  const quarters = [[], [], [], []];
  const sampling = setInterval(() => {
    const done = seen.stdout.split("Landed on").length - 1;
    const sample = {
      memory: megabytes(`ps -o rss= -p ${child.pid}`),
      cache: megabytes('du -sk "$XDG_CACHE_HOME"'),
      journal: megabytes("du -sk .forge"),
    };
    if (sample.memory) quarters[Math.floor((4 * done) / COUNT)]?.push(sample);
  }, 2000);
  expect((await ended.finally(() => clearInterval(sampling))).code, seen.stdout.slice(-2000)).toBe(0);

  const of = (key, quarter) => quarters[quarter].map((sample) => sample[key]);
  for (const key of ["memory", "cache"])
    tell(`Median ${key}, last quarter against second`, median(of(key, 3)), median(of(key, 1)), "flat", "MB");
  console.log(`Median memory by quarter: ${quarters.map((_, quarter) => median(of("memory", quarter)).toFixed(0))} MB`);
  const growth = of("journal", 3).at(-1) - of("journal", 1).at(-1);
  console.log(`The journal grew by ${((growth * 1024) / (COUNT / 2)).toFixed(0)} KB an epic in the second half.`);
  expect(project.git("for-each-ref", "refs/forge").split("\n")).toHaveLength(KEPT);
});
