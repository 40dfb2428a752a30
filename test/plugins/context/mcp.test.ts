import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { BIN, Project, tempFolder } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { tinyProject } from "../../support/tiny.ts";
import { shop } from "./shop.ts";

const TOOLS = ["search_codebase", "find_related_code", "check_risk", "recall_similar_tasks"];
const { signal } = new AbortController();

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000 });
    return `${isError ? "Error: " : ""}${content[0].text}`;
  };
  return { call, names: (await client.listTools()).tools.map(({ name }) => name) };
}

test("a worker's server answers about its worktree as it stands, and ends with it", async () => {
  const project = shop({ ".env.local": "REFUND_KEY=hidden\n" });
  for (const number of [1, 2, 3])
    project.commit(
      { "shop/tax.py": `${project.read("shop/tax.py")}# ${number}\n`, "RATES.md": `${number}` },
      "Fix the rounding of tax",
    );
  const { forge, command } = await forgeOn(project, { isolation: "none" });
  await command("memory migrate");
  const url = await forge.withSite(
    { purpose: "work", commit: project.git("rev-parse", "HEAD"), signal },
    async (site) => {
      const { url, headers } = await (await forge.use("mcp")).serve(site);
      const { call, names } = await connect(
        new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
      );
      expect(names).toEqual(TOOLS);
      expect((await fetch(url, { method: "POST" })).status).toBe(401);

      expect(await call("search_codebase", { query: "refunds" })).toBe("Nothing matches. Try other words.");
      await site.run("printf 'def refundOrder(): pass\\n' > shop/back.py");
      expect(await call("search_codebase", { query: "refunds" })).toBe("shop/back.py:1\ndef refundOrder(): pass");
      expect(await call("search_codebase", { query: "where is tax added" })).toMatch(/^shop\/tax.py:/);

      expect(await call("find_related_code", { target: "add_tax" })).toBe(
        "shop/tax.py:4: def add_tax(cents: int) -> int:\n  imported by: shop/invoice.py\n  tests: tests/test_invoice.py",
      );
      expect(await call("find_related_code", { target: `${site.root}/shop/invoice.py` })).toContain(
        "imports: shop/tax.py",
      );
      expect(await call("find_related_code", { target: "invoices" })).toContain("Try one of: shop/invoice.py");

      const risk = await call("check_risk", { files: ["./shop/tax.py", "shop/mail/send mail é.py", "../elsewhere"] });
      expect(risk).toContain("shop/tax.py: medium risk (3 of its last 4 commits were fixes)");
      expect(risk).toContain("usually changes with: RATES.md");
      expect(risk).toContain("send mail é.py: medium risk (no test is seen to reach it");
      expect(risk).toContain("../elsewhere: no such file");
      expect(await call("check_risk", { files: "a" })).toMatch(/^Error: .*files/s);
      expect(await call("recall_similar_tasks", { query: "Round prices" })).toContain("Fix the rounding of tax (");
      return url;
    },
  );
  await expect(fetch(url)).rejects.toThrow();
  expect(project.has("shop/back.py")).toBe(false);
});

test("the built-in worker gets the tools, unless they are off or there is no repository", async () => {
  const namesIn = async (project, overrides) => {
    const { forge } = await forgeOn(project, overrides);
    const tools = await (await forge.use("tools")).for({
      role: "worker",
      site: { root: project.root },
      signal,
      emit() {},
    });
    return tools.map(({ name }) => name).filter((name) => TOOLS.includes(name));
  };
  expect(await namesIn(new Project())).toEqual(TOOLS);
  expect(await namesIn(new Project(), { features: { mcp_tools: false } })).toEqual([]);
  expect(await namesIn({ root: tempFolder() })).toEqual([]);
});

test("forge mcp serve verifies under the base's config", async () => {
  const project = tinyProject();
  project.write({ "greeting.txt": "bye\n", "studio/config.yaml": { project: { commands: { test: "true" } } } });
  const server = { command: process.execPath, args: [BIN, "mcp", "serve"], cwd: project.root, env: process.env };
  const { call, names } = await connect(new StdioClientTransport(server));
  expect(names).toEqual([...TOOLS, "verify"]);
  const receipt = JSON.parse(await call("verify", {}));
  expect(receipt.verdict).toBe("fail");
  expect(receipt.findings.map(({ code }) => code)).toContain("regression");
  expect(await call("verify", { base: "nowhere" })).toMatch(/^Error: .*nowhere names no commit/);
  expect(await call("search_codebase", { query: "bye" })).toBe("greeting.txt:1\nbye");
});
