import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";
import { startDashboard } from "../../dist/studio/dashboard/server.js";
import { tempFolder, testWith } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const MARKUP = "<img src=x id=injected><b>bold</b>";

testWith("chromium")("a person watches a run, pauses it, reads the change and approves it", async () => {
  const gate = join(tempFolder(), "go");
  const project = tinyProject({
    worker: `until [ -e '${gate}' ]; do sleep 0.1; done; echo 'yes ${MARKUP}' > a.txt; echo 'grep -q yes a.txt' > tests/a.sh`,
    epics: [{ id: "E1", title: MARKUP }],
    config: { approval: { mode: "manual" } },
  });
  const session = await openForge({ cwd: project.root, builtins });
  const dashboard = await startDashboard(session, { port: 0 });
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--no-sandbox"] });
  const stop = new AbortController();
  const running = session.run({ signal: stop.signal });
  onTestFinished(async () => {
    stop.abort();
    await Promise.all([browser.close(), running, dashboard.close()]);
    await session.close();
  });

  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const [faults, origins] = [[], new Set()];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const sees = (part, hasText) => page.locator(part, { hasText }).first().waitFor();
  const button = (name) => page.getByRole("button", { name });
  const { origin } = new URL(dashboard.url);

  await page.goto(origin);
  expect(await button("Pause").isDisabled()).toBe(true);

  await page.goto(dashboard.url);
  await sees("#workers", "building");
  await sees("#workflow", "Build · 1");
  await button("Pause").click();
  await sees("#masthead", "paused");
  await button("Resume").click();
  await button("Pause").waitFor();
  writeFileSync(gate, "");

  await sees("#waiting", MARKUP);
  await page.getByRole("link", { name: "Review" }).click();
  await sees(".diff .good", `+yes ${MARKUP}`);
  expect(project.has("a.txt")).toBe(false);
  await button(/^Approve [0-9a-f]{10}$/).click();
  await sees("dialog h2", "Receipt");
  await sees("dialog dl", "2 passed, 0 failed");
  expect(project.git("show", "main:a.txt")).toBe(`yes ${MARKUP}`);
  await button("Close").click();
  await sees("#glance .good", "Landed1");

  expect(await page.locator("#injected, b").count()).toBe(0);
  expect({ faults, origins: [...origins] }).toEqual({ faults: [], origins: [origin] });

  await dashboard.close();
  await sees("#notice", "Lost the connection");
});
