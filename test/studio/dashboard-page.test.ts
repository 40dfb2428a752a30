import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Epic } from "forge-agent";
import { expect, onTestFinished } from "vitest";
import { Journal } from "../../dist/kernel/journal/journal.js";
import { serve, useBrowser } from "../support/dashboard.ts";
import { tempFolder, testWith } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const test = testWith("chromium");
const open = useBrowser();
const MARKUP = "<img src=x id=injected><b>bold</b>";
const MANUAL = { approval: { mode: "manual" } };
const APPROVE = /^Approve [0-9a-f]{10}$/;

async function serveWithEngine(project) {
  const site = await serve(project);
  const stop = new AbortController();
  const running = site.session.run({ signal: stop.signal });
  onTestFinished(async () => {
    stop.abort();
    await running;
    await site.close();
  });
  return site;
}

async function append(project, ...events) {
  const journal = new Journal(`${project.root}/.forge`);
  journal.append(...events);
  await journal.close();
}

test("a person watches a run, pauses it, reads the change, approves it, and takes it off the target", async () => {
  const gate = join(tempFolder(), "go");
  const project = tinyProject({
    worker: `until [ -e '${gate}' ]; do sleep 0.1; done; printf 'yes ${MARKUP} //\u2028run()\\n' > a.txt; echo 'grep -q yes a.txt' > tests/a.sh`,
    epics: [{ id: "E1", title: MARKUP, description: "Say yes.", acceptance: ["It says yes."] }],
    config: MANUAL,
  });
  const { origin, url } = await serveWithEngine(project);
  const { page, sees, button, focused } = await open(origin);
  await sees("#masthead", "This page is read-only");
  expect(await button("Pause").isDisabled()).toBe(true);

  const [faults, origins] = [[], new Set()];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(url);
  await sees("#workers", "building");
  await sees("#workflow", "Build · 1");
  await button("Pause").click();
  await sees("#masthead", "paused");
  expect(await focused()).toBe("Resume");
  await button("Resume").click();
  await button("Pause").waitFor();
  writeFileSync(gate, "");

  await sees("#waiting", MARKUP);
  await sees("#glance", "Spentunknownno cost was reported for 1 attempt");
  await page.locator("#waiting a").click();
  await sees("#task", "Say yes.");
  await sees("#criteria", "It says yes.");
  await sees(".diff .added", `+yes ${MARKUP} //<U+2028>run()`);
  expect(project.has("a.txt")).toBe(false);
  await button(APPROVE).click();
  await sees("dialog h2", "Receipt");
  await sees("#receipt", "2 passed, 0 failed");
  expect(project.has("a.txt")).toBe(true);
  expect(await focused()).toBe("Status");
  await button("Close").click();
  await sees("#landed a:focus", "E1");
  await sees("#glance .good", "Landed1");

  project.git("reset", "-q", "--hard", "HEAD~1");
  await sees("#others", "not on the target");
  await sees("#landed", "Nothing has landed yet");
  expect(await focused()).toBe(`E1 ${MARKUP}`);

  expect(await page.locator("#injected, b").count()).toBe(0);
  expect({ faults, origins: [...origins] }).toEqual({ faults: [], origins: [origin] });
});

test("each of 30 waiting epics can be reached, on a phone too, and an update keeps the focus", async () => {
  const title = (number) => `Internationalisation of the configuration, part ${number}`;
  const epics = Array.from({ length: 30 }, (_, at) => Epic.parse({ id: `WAITING-${at + 1}`, title: title(at + 1) }));
  const project = tinyProject({ epics });
  const commit = project.git("rev-parse", "HEAD");
  const waits = (spec) => [
    { type: "epic_started", epic: spec.id, spec },
    { type: "plan_made", epic: spec.id, subtasks: [{ id: "a", title: "A", depends_on: [] }] },
    { type: "epic_outcome", epic: spec.id, kind: "escalated", cause: "approval.manual", message: "It waits.", commit },
  ];
  await append(project, ...epics.flatMap(waits));
  const site = await serve(project);
  onTestFinished(site.close);
  const { page, sees, focused } = await open(site.url, { viewport: { width: 360, height: 740 } });

  await sees("#waiting h2", "Waiting for you · 30");
  await sees("#board h2", "Subtasks · 30");
  const seen = [];
  const next = page.locator("#waiting").getByRole("button", { name: "Next page" });
  for (let first = 1; first <= 30; first += 4) {
    await sees("#waiting .pager", new RegExp(`^${first}–`));
    seen.push(...(await page.locator("#waiting a .id").allTextContents()));
    await next.press("Enter");
  }
  expect(seen.toSorted()).toEqual(epics.map(({ id }) => id).toSorted());
  expect([await next.isDisabled(), await focused()]).toEqual([true, "Next page"]);

  await page.getByRole("searchbox").fill("PART waiting-17");
  await sees("#waiting .pager", "1–1 of 1 that match");
  await sees("#waiting", title(17));
  await page.getByRole("searchbox").fill("");
  await sees("#waiting .pager", "1–4 of 30");

  const layout = await page.evaluate(() => {
    const text = document.querySelector("#waiting a").lastChild;
    const word = new Range();
    word.setStart(text, 0);
    word.setEnd(text, "Internationalisation".length);
    const landedTop = document.querySelector("#landed").getBoundingClientRect().top + scrollY;
    return { wordLines: word.getClientRects().length, width: document.documentElement.scrollWidth, landedTop };
  });
  expect(layout).toMatchObject({ wordLines: 1, width: 360 });
  expect(layout.landedTop).toBeLessThan(2 * 740);

  await page.locator("#waiting a").nth(2).focus();
  const link = await focused();
  await append(project, { type: "epic_rejected", epic: await page.locator("#waiting a .id").first().textContent() });
  await sees("#waiting h2", "Waiting for you · 29");
  expect(await focused()).toBe(link);
});

test("an open drawer follows its epic and the server, and keeps the note", async () => {
  const project = tinyProject({ worker: `${adds("a")}; echo x >> log.txt`, config: MANUAL });
  let site = await serve(project);
  onTestFinished(() => site.close());
  await site.runOnce();
  const { page, sees, button } = await open(`${site.url}#E1`);
  const note = page.getByLabel("Note for the worker");
  const approveIsRefused = async (reason) => {
    await sees("dialog .action:has(.primary)", reason);
    expect(await button(APPROVE).isDisabled()).toBe(true);
  };
  await note.fill("Smaller, please.");

  const built = project.git("rev-parse", "forge/E1");
  project.git("branch", "-f", "forge/E1", project.git("commit-tree", `${built}^{tree}`, "-p", built, "-m", "Mine"));
  await approveIsRefused("forge verify --head forge/E1");
  project.git("branch", "-m", "forge/E1", "mine");
  await sees("dialog header", "needs approval");

  const backlog = project.read("studio/backlog.yaml");
  project.write({ "studio/backlog.yaml": "epics: []" });
  await sees("#status", "no longer in the backlog");
  expect(await page.locator("dialog .action").count()).toBe(0);
  project.write({ "studio/backlog.yaml": backlog });
  await sees("dialog header", "needs approval");

  await project.forge(["reject", "E1"]);
  await sees("dialog header", "rejected");
  await site.runOnce();
  await approveIsRefused("changed while you were reading");
  await button("I have read it").click();
  await sees("dialog .action", "Proves this commit again");

  await site.close();
  await sees("dialog [role=alert]", "Lost the connection");
  await approveIsRefused("Forge isn't answering");
  site = await serve(project, { port: site.port });
  await sees("dialog [role=alert]", "token is out of date");
  await approveIsRefused("token is out of date");
  expect([await page.locator("dialog .banner").count(), await note.inputValue()]).toEqual([1, "Smaller, please."]);

  await page.goto(`${site.url}#E1`);
  await button("Reject").click();
  await sees("dialog [role=status]", "Rejected. Start forge run");
  await sees("#timeline", "rejected: Smaller, please.");
  expect(await note.inputValue()).toBe("");
});

test("a diff that is replaced before the epic waits must be read again, and a wrapped line is marked", async () => {
  const spec = Epic.parse({ id: "E1", title: "Add it" });
  const project = tinyProject({ epics: [spec] });
  project.git("switch", "-qc", "work");
  const head = project.commit({ "a.js": "first();\n" });
  const commit = project.commit({ "a.js": `// check the caller${" ".repeat(200)}+requireAdmin(user);\nrun();\n` });
  project.git("switch", "-q", "main");
  await append(
    project,
    { type: "epic_started", epic: "E1", spec },
    { type: "subtask_gathered", epic: "E1", subtask: "E1", head },
  );
  const site = await serve(project);
  onTestFinished(site.close);
  const { page, sees, button } = await open(`${site.url}#E1`);
  await sees(".diff .added", "first();");

  await append(project, {
    type: "epic_outcome",
    epic: "E1",
    kind: "escalated",
    cause: "approval.manual",
    message: "It waits.",
    commit,
  });
  await sees("dialog .action:has(.primary)", "changed while you were reading");
  const hasBar = (lines) => lines.map((line) => Number.parseFloat(getComputedStyle(line, "::before").height) > 1);
  expect(await page.locator(".diff .added").evaluateAll(hasBar)).toEqual([true, false]);
  await button("I have read it").click();
  await button(APPROVE).click();
  await sees("dialog [role=status]", "Approved.");
});

test("an epic is added, answered, told, cancelled, requeued and unshelved from the page", async () => {
  const asks = `echo '{"status": "blocked", "question": "Euros or dollars?"}' > .forge/completion.json`;
  const worker = `task=$(cat); case $task in
    *"Finish now"*) ${adds("a")}; echo "$task" > task.md ;;
    *"In euros"* | *"Start over"*) sleep 600 ;;
    *) ${asks} ;; esac`;
  const project = tinyProject({ worker, epics: [] });
  const site = await serveWithEngine(project);
  const { page, sees, button } = await open(site.url);
  const send = async (action, text) => {
    await button(action).waitFor();
    await page.locator("dialog textarea").fill(text);
    await button(action).click();
  };

  await button("Add an epic").click();
  await sees("#add .action", "Give it a title.");
  await page.getByLabel("Title").fill("Show prices");
  await page.getByLabel("Acceptance criteria").fill("It has a currency.\n\nIt has cents.");
  await button("Add to the backlog").click();
  await sees("#add [role=status]", "Added show-prices");
  expect(site.session.backlog()).toMatchObject([{ acceptance: ["It has a currency.", "It has cents."] }]);

  await sees("#waiting", "Euros or dollars?");
  await page.locator("#waiting a").click();
  await sees("dialog .action:has(.primary)", "Type something first.");
  await send("Answer", "In euros.");
  await sees("dialog header", "build");
  await button("Cancel epic").click();
  await sees("dialog header", "cancelled");
  await send("Requeue", "Start over.");
  await sees("dialog header", "build");
  await send("Tell", "Mind the cents.");
  await sees("#timeline", "note: Mind the cents.");
  await button("Cancel epic").click();
  await send("Unshelve", "Finish now.");
  await sees("dialog header", "landed");

  expect(project.read("task.md")).toContain("Mind the cents.");
  const requests = [...site.session.forge.journal.events()].filter(({ source }) => source);
  expect(new Set(requests.map(({ source }) => source))).toEqual(new Set(["dashboard"]));
});
