import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { withinTokens } from "forge-agent/api";
import { expect, onTestFinished, test } from "vitest";
import { termsOf, wordsOf } from "#shared";
import { passagesOf } from "../../../dist/plugins/context/search/passages.js";
import { forgeOn } from "../../support/session.ts";
import { shop } from "./shop.ts";

const context = { signal: new AbortController().signal, emit() {} };

test("names split into the same words in any style", () => {
  for (const name of ["parseHTTPDate", "parse_http_date", "PARSE_HTTP_DATE", "parse-http-date"])
    expect(wordsOf(name)).toEqual(["parse", "http", "date"]);
  expect(termsOf("the parsers of cafe\u0301s")).toEqual(termsOf("parsing café"));
});

test("a budget is kept, and says what it left out", () => {
  const entries = Array.from({ length: 100 }, (_, index) => `entry number ${index}`);
  for (const tokens of [0, 5, 20, 100]) expect(withinTokens(entries, tokens).length).toBeLessThanOrEqual(tokens * 4);
  expect(withinTokens(entries, 20)).toBe(
    "entry number 0\nentry number 1\n(98 more not shown: search the code for them)",
  );
});

test("a passage starts at a symbol's comment", () => {
  const lines = ["def one():", "  x", "  y", "", "# Comment", "def two():", "  z"];
  expect(passagesOf(lines, [1, 6])).toMatchObject([
    { line: 1, endLine: 4 },
    { line: 5, endLine: 7 },
  ]);
});

test("search by meaning embeds each passage once, and falls back to words; purge-index drops what is stale", async () => {
  // A scripted embedding model, to which "postal" and "receipt" mean the same.
  const seen = { texts: [], isDown: false };
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    seen.texts.push(...input);
    const data = input.map((text) => ({ embedding: /postal|receipt/.test(text) ? [1, 0] : [0, 1] }));
    response.writeHead(seen.isDown ? 400 : 200, { "content-type": "application/json" }).end(JSON.stringify({ data }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const project = shop({ "studio/models.yaml": { embedding: "openai/small" } });
  project.write({ ".env": `OPENAI_URL=http://127.0.0.1:${server.address().port}/v1\nOPENAI_API_KEY=none\n` });
  const { forge, command } = await forgeOn(project);
  const find = async (query) => (await forge.use("search")).find(project.git("rev-parse", "HEAD"), query, 1, context);

  expect(await find("postal")).toMatchObject({ hits: [{ path: "shop/mail/send mail é.py" }], caveat: undefined });
  seen.texts = [];
  await find("postal");
  expect(seen.texts).toEqual(["postal"]);
  seen.isDown = true;
  expect(await find("levy")).toMatchObject({
    hits: [{ path: "shop/tax.py" }],
    caveat: expect.stringContaining("words only"),
  });

  expect((await command("purge-index")).data.dropped).toBe(0);
  project.git("rm", "-q", "shop/invoice.py");
  project.git("commit", "-qm", "Drop invoices");
  expect((await command("purge-index")).data.dropped).toBe(3);
  expect((await command("purge-index", { all: true })).data.kept).toBe(0);
});
