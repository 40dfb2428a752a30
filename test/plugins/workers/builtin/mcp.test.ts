import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { Unavailable } from "forge-agent";
import { callTool } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { Project } from "../../../support/project.ts";
import { tinyProject } from "../../../support/tiny.ts";
import { converse } from "./harness.ts";

const variable = (name) => `\${${name}}`;
const greeter = {
  command: process.execPath,
  args: [join(import.meta.dirname, "mcp-server.mjs")],
  env: { GREETING: variable("WORD") },
};

test("a server from the config lends its tools, and gets its own variables but no key", async () => {
  const name = "mcp__greeter__greet_person";
  const script = [callTool(name, { name: "Zoë" }), callTool(name, { name: 1 }), "Done"];
  const { results } = await converse(script, { config: { mcp_servers: { greeter } }, env: { WORD: "Hello" } });
  expect(results).toEqual(["Hello Zoë, key undefined", expect.stringMatching(/^Error: .*expected string/is)]);
});

test("a server over HTTP gets its headers", async () => {
  const http = createServer(async (request, response) => {
    const server = new McpServer({ name: "remote", version: "1" });
    server.registerTool("who", {}, () => ({ content: [{ type: "text", text: request.headers["x-user"] }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  const remote = { url: `http://127.0.0.1:${http.address().port}/mcp`, headers: { "x-user": "me" } };
  const { results } = await converse([callTool("mcp__remote__who"), "Done"], { request: { mcpServers: { remote } } });
  expect(results).toEqual(["me"]);
});

test("a server that doesn't start is named, with its own words", async () => {
  const config = { mcp_servers: { broken: { command: "sh", args: ["-c", "echo no database >&2"] } } };
  const error = await converse([], { config }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Unavailable);
  expect(error.message).toMatch(/"broken" did not start.*no database/);
});

test("forge mcp import keeps the config's comments, copies no secret, and replaces nothing unasked", async () => {
  const db = { command: "db-server", env: { DB_TOKEN: "hunter2", MODE: "ro" }, autoApprove: [] };
  const project = new Project({
    "studio/config.yaml": "# Ours\nisolation: none # too\n",
    ".mcp.json": { mcpServers: { db } },
  });
  expect((await project.forge(["mcp", "import"])).stdout).toMatch(/Added db.*Set DB_TOKEN/s);
  const text = readFileSync(join(project.root, "studio/config.yaml"), "utf8");
  expect(text).toMatch(/^# Ours\nisolation: none # too\n/);
  expect(parse(text).mcp_servers).toEqual({
    db: { command: "db-server", env: { DB_TOKEN: variable("DB_TOKEN"), MODE: "ro" } },
  });
  const clash = await project.forge(["mcp", "import", '{"db": {"command": "other"}}']);
  expect([clash.code, project.read("studio/config.yaml")]).toEqual([2, text]);
});

test("forge doctor names a server that doesn't start", async () => {
  const project = tinyProject({ config: { mcp_servers: { bad: { command: "no-such-server" } } } });
  expect(await project.forge(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The MCP server "bad" did not start'),
  });
});
