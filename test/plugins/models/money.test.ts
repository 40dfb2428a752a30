import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withDeadline } from "#kernel";
import { showCosts } from "../../../plugins/models/costs-command.ts";
import { findListing, priceAt } from "../../../plugins/models/prices.ts";
import { Throttle } from "../../../plugins/models/throttle.ts";
import { turn, withModel } from "./harness.ts";

const question = { role: "judge", prompt: "Well?" };
const files = { "studio/models.yaml": { rates: { "openai/scripted": { input: 1, output: 10, cache_read: 0.1 } } } };
const oneDollar = { text: "Yes", usage: { input: 1e6, output: 0 } };
const inEpic = (context, epic) => ({ ...context, epic, emit: (event) => context.emit({ ...event, epic }) });

async function costsOf(forge, options = {}) {
  const shown = {};
  await showCosts(forge, { options, print: (data, text) => Object.assign(shown, { data, text }) });
  return shown;
}

test("a streamed reply carries usage, and cached tokens are priced once, at their own rate", async () => {
  const reply = { text: "Yes", usage: { input: 1e6, cached: 6e5, output: 1e5 } };
  const { models, context, events } = await withModel(reply, { files });
  await models.ask(question, context);
  expect(events("model_call")).toMatchObject([{ role: "judge", input_tokens: 1e6, cache_read_tokens: 6e5, usd: 1.46 }]);
  const tokens = { input_tokens: 3e6, cache_read_tokens: 1e6, cache_write_tokens: 1e6, output_tokens: 0 };
  expect(priceAt(tokens, { input: 4, output: 0, cache_read: 1, cache_write: 5 })).toBe(10);
});

test("a model with no known price counts at the fallback rate, as an estimate, and the budget binds", async () => {
  const { forge, models, context, events } = await withModel(oneDollar);
  expect((await models.reply(turn, context)).usage).toMatchObject({ usd: 15, estimated: true });
  await models.ask(question, context);
  await expect(models.ask(question, context)).rejects.toMatchObject({
    message: "The run has spent about $30.00 (estimated), and budget.max_usd is $20.00.",
    stop: { advice: expect.stringContaining("`rates`") },
  });
  expect(events("model_call").map(({ notice }) => notice)).toEqual([expect.stringContaining("$15"), undefined]);
  const { data, text } = await costsOf(forge);
  expect(data.total).toMatchObject({ calls: 2, usd: 30, fallback_calls: 2 });
  expect(text).toMatch(/total .* about \$30.00 \(estimated\)/);
});

test("the catalogue gives a price and a context window, and the project's own come first", async () => {
  const env = { FORGE_MODEL: "openai/gpt-4o" };
  const listed = await withModel(oneDollar, { env });
  expect((await listed.models.reply(turn, listed.context)).usage).toEqual({
    input_tokens: 1e6,
    output_tokens: 0,
    usd: 2.5,
  });
  const own = {
    rates: { "openai/gpt-5": { input: 0 } },
    context_windows: { "openai/gpt-5": 9000 },
    secondary: "openai/gpt-5-mini",
  };
  const { models, context } = await withModel(oneDollar, {
    env: { FORGE_MODEL: "openai/gpt-5" },
    files: { "studio/models.yaml": own },
  });
  expect((await models.reply(turn, context)).usage).toMatchObject({ usd: 0 });
  expect([models.model().contextWindow, models.model("secondary").contextWindow]).toEqual([9000, 400_000]);
});

test("a model is found by its server's host, its provider's name or its own, and never at no price", () => {
  const tokens = { input_tokens: 1000, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };
  const price = (id, url) => findListing(id, { url })?.price(tokens);
  expect(price("gateway/anthropic/claude-sonnet-5-5", "http://127.0.0.1:1")).toBe(price("anthropic/claude-sonnet-5-5"));
  expect(price("fast/openai/gpt-oss-120b", "https://api.groq.com/openai/v1")).toBe(price("groq/openai/gpt-oss-120b"));
  expect(price("groq/openai/gpt-oss-120b")).not.toBe(price("openai/gpt-oss-120b"));
  expect([price("google/gemma-3"), price("lab/mine"), price("codex")]).toEqual([undefined, undefined, undefined]);
  expect(findListing("anthropic/claude-sonnet-5-5").price({ ...tokens, cache_read_tokens: 5000 })).toBeGreaterThan(0);
});

test("each model that the docs name is in the catalogue, and not deprecated", () => {
  const pages = readdirSync("docs", { recursive: true }).filter((name) => name.endsWith(".md"));
  const text = ["README.md", ...pages.map((name) => `docs/${name}`)]
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
  // A placeholder is in capitals, and a real name has a version.
  const named = text.match(
    /(?<![\w/.-])(anthropic|openai|google|vertex|azure|openrouter|bedrock)\/[a-z][\w./:-]*\d[\w-]*/g,
  );
  expect(named).toContain(readFileSync("README.md", "utf8").match(/FORGE_MODEL=(\S+)/)[1]);
  const isCurrent = (listing) => listing?.contextWindow && !listing.deprecated;
  expect(named.filter((id) => !isCurrent(findListing(id)))).toEqual([]);
});

test("a reply that breaks off is charged, and a gateway's price of zero is not believed", async () => {
  const script = [
    { text: "Half an ans", finish: "" },
    { text: "Whole", usage: { input: 0, output: 0, cost: 0 } },
  ];
  const { models, context, events } = await withModel(script, { files });
  await models.ask(question, context);
  expect(events("model_call").map(({ usd }) => usd > 0)).toEqual([true, true]);
});

test("a server's own price is taken, and one that reports no usage is still charged", async () => {
  const script = [
    { text: "A", usage: { input: 1, output: 1, cost: 0.25 } },
    { text: "B", usage: null },
  ];
  const { models, context, events } = await withModel(script, { files });
  await models.ask(question, context);
  await models.ask(question, context);
  expect(events("model_call")[0].usd).toBe(0.25);
  expect(events("model_call")[1].usd).toBeGreaterThan(0);
});

test("costs add up by epic, role, model and hour, and a subscription's stay outside the budget", async () => {
  const { forge, models, context } = await withModel(oneDollar, { files, config: { budget: { max_usd: 3 } } });
  await models.ask(question, inEpic(context, "A"));
  await models.ask(question, inEpic(context, "A-2"));
  models.record({ role: "worker", model: "claude", usd: 50, estimate: true }, inEpic(context, "A"));
  expect(() => models.checkBudget("A")).not.toThrow();
  const { data, text } = await costsOf(forge);
  expect(data.total).toMatchObject({ calls: 3, usd: 2, estimated_usd: 50 });
  expect(data.by_epic).toMatchObject([
    { epic: "A", calls: 2, usd: 1 },
    { epic: "A-2", calls: 1 },
  ]);
  expect(text).toContain("$2.00 (about $50.00 on a subscription)");
  expect((await costsOf(forge, { epic: "A-2", by: "role" })).data.by_role).toMatchObject([{ role: "judge", usd: 1 }]);
  expect((await costsOf(forge, { by: "hour" })).data.by_hour[0].hour).toMatch(/^\d{4}-\d\d-\d\dT\d\d$/);
});

test("an epic's budget stops that epic until it is requeued, and the run's stops the run", async () => {
  const config = { budget: { max_usd: 3, max_usd_per_epic: 1 } };
  const { forge, models, model, context } = await withModel(oneDollar, { files, config });
  const askFor = (epic) => models.ask(question, inEpic(context, epic));
  await askFor("A");
  await expect(askFor("A")).rejects.toMatchObject({
    stop: { cause: "budget.epic_spent" },
    options: { endsRun: false },
  });
  await askFor("B");
  forge.request({ type: "epic_requeued", epic: "A" });
  await askFor("A");
  await expect(askFor("C")).rejects.toMatchObject({ stop: { cause: "budget.run_spent" }, options: { endsRun: true } });
  expect(model.requests).toHaveLength(3);
});

test("requests and tokens are held to their limits for a minute", async () => {
  const { signal } = new AbortController();
  const requests = new Throttle({ requests_per_minute: 2 });
  const { time } = await requests.take(0, signal);
  expect(requests.delay(0, time)).toBe(0);
  await requests.take(0, signal);
  expect([requests.delay(0, time + 20_000), requests.delay(0, time + 60_000)]).toEqual([40_000, 0]);

  const tokens = new Throttle({ tokens_per_minute: 100 });
  const taken = await tokens.take(5000, signal);
  taken.tokens = 70;
  expect([tokens.delay(30, taken.time), tokens.delay(31, taken.time)]).toEqual([0, 60_000]);
});

test("max_concurrent is shared by all callers", async () => {
  let [open, most] = [0, 0];
  const slow = async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 30));
    open--;
    return "Yes";
  };
  const { models, context } = await withModel(slow, { config: { rate_limits: { max_concurrent: 1 } } });
  await Promise.all([1, 2, 3].map(() => models.ask(question, context)));
  expect(most).toBe(1);
});

test("a usage limit holds every caller until it resets, and counts toward no deadline", async () => {
  const { models, context, events } = await withModel([]);
  const reset = new Date(Date.now() + 600);
  const pausing = models.pauseUntil(reset, "The plan's limit is reached", context);
  await withDeadline(0.25, undefined, async (signal) => {
    await models.admit({ ...context, signal });
    signal.throwIfAborted();
  });
  expect(Date.now()).toBeGreaterThanOrEqual(reset.getTime());
  await pausing;
  expect(events("usage_limit_pause")).toMatchObject([{ until: reset.toISOString() }]);
});
