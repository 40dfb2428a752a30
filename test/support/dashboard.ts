import { execFileSync } from "node:child_process";
import { request } from "node:http";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";
import { startDashboard } from "../../dist/studio/dashboard/server.js";

/** Serves a project's dashboard. `ask` sends it a request, with no token unless `headers` has one. */
export async function serve(project, { port: wanted = 0 } = {}) {
  const session = await openForge({ cwd: project.root, builtins });
  const dashboard = await startDashboard(session, { port: wanted });
  const { origin, port, searchParams } = new URL(dashboard.url);
  const token = { authorization: `Bearer ${searchParams.get("token")}` };
  // Not `fetch`, which won't send a Host of our choosing.
  const ask = (path, { body, method = body === undefined ? "GET" : "POST", headers = {} } = {}) =>
    new Promise((resolve, reject) =>
      request({ host: "127.0.0.1", port, path, method, headers, agent: false }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        const json = response.headers["content-type"].includes("json") && JSON.parse(text);
        resolve({ status: response.statusCode, headers: response.headers, text, json });
      })
        .on("error", reject)
        .end(typeof body === "object" ? JSON.stringify(body) : body),
    );
  const close = () => dashboard.close().then(session.close);
  const runOnce = () => session.run({ once: true, signal: new AbortController().signal });
  return { session, url: dashboard.url, origin, port: Number(port), token, ask, runOnce, close };
}

/** Returns a function that opens a URL in Chromium. One browser serves the test file. A script error fails the test. */
export function useBrowser() {
  let launched: Promise<Browser> | undefined;
  afterAll(async () => (await launched)?.close());
  return async (url, options = {}) => {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    launched ??= chromium.launch({ executablePath, args: ["--no-sandbox"] });
    const page = await (await launched).newPage(options);
    page.setDefaultTimeout(120_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return {
      page,
      sees: (part, hasText) => page.locator(part, { hasText }).first().waitFor(),
      button: (name) => page.getByRole("button", { name, exact: true }),
      /** The element that has the focus, as its label, its text or its tag. */
      focused: () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),
    };
  };
}
