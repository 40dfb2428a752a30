import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished } from "vitest";
import { FILES, TESTS } from "../../dist/studio/demo/project.js";
import { readReview } from "../../dist/studio/tui/review.js";
import { decoyHome, projectFor, withoutRoles } from "../plugins/workers/external/support.ts";
import { serve, useBrowser } from "../support/dashboard.ts";
import { BARE_IMAGE, HOST_PROGRAMS, ownEngine } from "../support/docker.ts";
import { scriptedHost } from "../support/git-hosts/scripted-host.ts";
import { Project, SLOW, tempFolder, testWith } from "../support/project.ts";
import { APPROVE } from "../support/team.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const test = testWith("chromium");
const open = useBrowser();
const docker = ownEngine({ needs: ["chromium", SLOW] });

async function show(project, epic = "") {
  const site = await serve(project);
  onTestFinished(site.close);
  return { site, ...(await open(`${site.url}#${epic}`)) };
}

test("the page and the terminal show each criterion and the lines that never ran, and no held-out test", async () => {
  const source = `export function split(line) {
  if (line === undefined) {
    throw new Error("no line");
  }
  return line.split(",").map((field) => field.trim());
}
`;
  const testOf = (name, line, fields) =>
    `\ntest("${name}", () => assert.deepEqual(split("${line}"), ${JSON.stringify(fields)}));\n`;
  const heldOut = (criterion, ...test) => ({
    path: `held-out-${criterion}.test.js`,
    criterion,
    content: TESTS.slice(0, TESTS.indexOf("\n\n")) + testOf(...test),
  });
  const files = [heldOut(1, "a tab", "\\tHIDDEN", ["HIDDEN"]), heldOut(2, "a semicolon", "HIDDEN;b", ["HIDDEN", "b"])];
  // The script has no arbiter, so the failing test goes to a person.
  const model = await scriptedModel({ roles: { examiner: { json: { files } }, reviewer: APPROVE } });
  onTestFinished(() => model.close());
  const work = tempFolder();
  writeFileSync(join(work, "csv.js"), source);
  writeFileSync(join(work, "csv.test.js"), TESTS + testOf("trims", " a", ["a"]));
  const acceptance = ["Fields are trimmed.", "A semicolon splits too.", "It is quick."];
  const project = new Project({
    ...FILES,
    "studio/config.yaml": { isolation: "none", worker_runtime: "command", worker_command: `cp ${work}/* .` },
    "studio/backlog.yaml": {
      epics: [{ id: "E1", title: "Trim", kind: "feature", acceptance, subtasks: [{ id: "a" }] }],
    },
  });
  const { outcome } = await project.run([], { env: model.env });
  expect(outcome.findings).toMatchObject([{ code: "held_out_fails" }]);

  const { site, sees } = await show(project, "E1");
  await sees("#criteria .row", /^Fields are trimmed\.passed .*a tabpassed$/);
  await sees("#criteria .row", /^A semicolon splits too\.failed .*a semicolonfailed$/);
  await sees("#criteria .row", /^It is quick\.not checked$/);
  await sees("#receipt li", "csv.js:3");
  await sees(".diff .never-ran", "no line");

  const served = async (headers) => {
    const answers = await Promise.all(["/api/state", "/api/epic?id=E1"].map((path) => site.ask(path, { headers })));
    return answers.map(({ text }) => text).join();
  };
  expect(await served(site.token)).not.toContain("HIDDEN");
  expect(await served({})).not.toMatch(/HIDDEN|a tab|held-out-\d/);

  const review = (await readReview(site.session, "E1")).passages.map(({ text }) => text).join("\n");
  expect(review).toMatch(/failed: A semicolon splits too\.\n {4}failed: .*a semicolon\n {2}not checked: It is quick/);
  expect(review).toContain("never ran:\n  csv.js:3");
  expect(review).toContain('throw new Error("no line");  ← never ran');
  expect(review).not.toContain("HIDDEN");
});

test("what a subscription paid for is shown as an estimate, from a scripted agent", async () => {
  const result = { type: "result", total_cost_usd: 3, usage: { input_tokens: 7, output_tokens: 2 }, result: "Done" };
  const env = decoyHome({
    ".claude/.credentials.json": { token: "decoy" },
    "bin/claude": `#!/bin/sh\n${adds("it")}; echo '${JSON.stringify(result)}'\n`,
  });
  const project = projectFor({ worker_runtime: "claude", disable: await withoutRoles() });
  expect((await project.run([], { env })).outcome.kind).toBe("done");

  const { page, sees } = await show(project, "E1");
  await sees("#glance", /Spent≈ \$3\.001 model call, what a subscription's calls would have costWaiting/);
  await sees("#costs", "≈ $3.00");
  await sees("#task", "≈ $3.00");
  expect(await page.locator("body").textContent()).not.toContain("$0.00");
});

test("an epic with a pull request on a scripted host links to it, and lands when it is merged", async () => {
  const host = await scriptedHost("github");
  const { pulls, env } = host;
  const project = host.publish(tinyProject({ config: { delivery: "pr", git_host: "github" } }));
  await project.run([], { env });

  const { page, sees, button } = await show(project, "E1");
  await sees("dialog header", "waits for a merge");
  await sees(".diff .added", "+yes");
  const link = page.locator("dialog").getByRole("link", { name: "Open the pull request" });
  expect([await link.getAttribute("href"), await button(/^Approve/).count()]).toEqual([pulls[0].url, 0]);

  host.merge(pulls[0]);
  await project.run([], { env });
  await sees("dialog header", "landed");
});

docker.test("a running worker's container is listed, and goes with the run", async () => {
  Object.assign(process.env, docker.env);
  const config = { isolation: "docker", worker_image: BARE_IMAGE, project: { sandbox: { read: HOST_PROGRAMS } } };
  const project = tinyProject({ worker: "sleep 600", config });
  const { child, ended } = project.start(["run"], { env: { HOME: tempFolder("home") } });
  const { sees } = await show(project);

  await sees("#workers", "Isolation: docker");
  await sees("#workers .row", "Up ");
  const [{ Id }] = await docker.docker.listContainers();
  await sees("#workers .row", Id.slice(0, 12));
  child.kill("SIGINT");
  await ended;
  await sees("#workers", /^WorkersNo workers are running\.$/);
});
