import { defaultMaxListeners, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { EpicStopped, Unavailable, UsageError } from "forge-agent";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveEndpoint } from "../../../plugins/models/endpoints.ts";
import { classify } from "../../../plugins/models/failures.ts";
import { withModel, withServer } from "./harness.ts";
import { chat, claudeEvents, sse } from "./servers.ts";

const question = { role: "judge", prompt: "Well?" };
const atOnce = { "retry-after": "0" };

test("a transient failure is tried again, after the wait that the server names", async () => {
  const busy = { error: { status: 429, headers: { "retry-after-ms": "17" } } };
  const { models, context, events } = await withModel([busy, { error: { status: 503, headers: atOnce } }, "Yes"]);
  expect(await models.ask(question, context)).toBe("Yes");
  expect(events("model_retry").map(({ ms }) => ms)).toEqual([17, 0]);
  expect(events("model_call")).toHaveLength(1);
});

test.each([
  ["an error in mid-stream", { text: "Half an ans", error: { status: 500 } }],
  ["a dropped connection", { text: "Half an ans", breaks: "drop" }],
  ["a stream that ends with no reason", { text: "Half an ans", finish: "" }],
])("%s never passes for an answer", async (_, broken) => {
  const { models, context } = await withModel([broken, "Whole"]);
  expect(await models.ask(question, context)).toBe("Whole");
});

test("a provider that stays down, or stalls, is unavailable", async () => {
  const down = await withModel({ error: { status: 502, message: "Bad gateway", headers: atOnce } });
  const error = await down.models.ask(question, down.context).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Unavailable);
  expect(error.message).toMatch(
    /openai\/scripted at http:\/\/127.0.0.1:\d+ is not answering \(HTTP 502: Bad gateway\)/,
  );
  expect(down.model.requests).toHaveLength(5);

  const config = { providers: { openai: { stall_seconds: 0.2, max_retries: 0 } } };
  const silent = await withModel({ text: "Hm", breaks: "stall" }, { config });
  await expect(silent.models.ask(question, silent.context)).rejects.toThrow(/silent for 0.2 s/);
});

test("a stall in mid-stream is tried again, also after another failure", async () => {
  const stall = { text: "Half an ans", breaks: "stall" };
  const lines = [{ error: { status: 503, headers: atOnce } }, stall];
  const config = { providers: { openai: { stall_seconds: 1, max_retries: 9 } } };
  const { models, context, events } = await withModel(() => lines.shift() ?? "Whole", { config });
  expect(await models.ask(question, context)).toBe("Whole");
  expect(JSON.stringify(events("model_retry"))).toContain("silent for 1 s");
});

test("a bad key ends the run at once, and is not repeated in the message", async () => {
  const { models, model, context } = await withModel({
    error: { status: 401, message: "Wrong key scripted-model-key" },
  });
  const error = await models.ask(question, context).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(EpicStopped);
  expect(error).toMatchObject({ stop: { cause: "model.authentication" }, options: { endsRun: true } });
  expect(error.message).toContain("Wrong key [key]");
  expect(error.stop.advice).toContain("OPENAI_API_KEY");
  expect(model.requests).toHaveLength(1);
});

test("a request that is refused is not sent again", async () => {
  const { models, model, context } = await withModel({ error: { status: 400, message: "No tools here" } });
  await expect(models.ask(question, context)).rejects.toThrow(/refused the request \(HTTP 400: No tools here/);
  expect(model.requests).toHaveLength(1);
});

test("Retry-After is read as seconds or as a date", () => {
  const waitFor = (after) => classify({ statusCode: 429, responseHeaders: { "retry-after": after } }, {}).waitMs;
  expect([waitFor("7"), waitFor("Wed, 21 Oct 2015 07:28:00 GMT"), waitFor("soon")]).toEqual([7000, 0, undefined]);
});

test.each([
  ["prompt is too long: 9000 tokens > 8192 maximum", 8192],
  ["input length and `max_tokens` exceed context limit: 7000 + 4000 > 8192", 8192],
  ["The input token count (9000) exceeds the maximum number of tokens allowed (8192).", 8192],
  ["Input is too long for requested model.", undefined],
])("%j is an overflow", (message, window) => {
  const { error } = classify({ statusCode: 400, message }, {});
  expect([error.constructor.name, error.window]).toEqual(["ContextOverflow", window]);
});

test.each([
  [429, '{"code":"insufficient_quota"}', "model.no_credit"],
  [400, "You have reached your specified API usage limits. You will regain access on 2027-01-01.", "model.no_credit"],
  [429, '{"error_code":"enforced_spend_limit_reached"}', "model.no_credit"],
  [403, "Key limit exceeded", "model.no_credit"],
  [400, '{"reason":"API_KEY_INVALID"}', "model.authentication"],
  [400, '{"code":"model_decommissioned"}', "model.not_found"],
])("HTTP %i with %j ends the run", (statusCode, responseBody, cause) => {
  const { error, transient } = classify({ statusCode, responseBody }, {});
  expect([error.stop.cause, error.options.endsRun, transient]).toEqual([cause, true, undefined]);
});

/** Each wait is over as soon as it is announced. */
function skippingWaits(context) {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const waits = [];
  const emit = ({ type, ms }) => type === "model_retry" && waits.push(ms) && vi.setSystemTime(Date.now() + ms);
  return { ...context, emit, minutes: () => waits.reduce((sum, ms) => sum + ms, 0) / 60_000 };
}

const overloaded = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
const yes = { events: claudeEvents([{ type: "text", text: "Yes" }]) };

test.each([
  ["HTTP 529", { status: 529, json: overloaded, headers: atOnce }],
  ["an error in mid-stream", { events: [yes.events[0], overloaded] }],
])("an overload of ten minutes, told as %s, is waited out", async (_, busy) => {
  const { models, context, seen } = await withServer("anthropic/m", () => (waiting.minutes() < 10 ? busy : yes));
  const waiting = skippingWaits(context);
  expect(await models.ask(question, waiting)).toBe("Yes");
  expect(seen.length).toBeLessThan(20);
});

test("a server that goes down in mid-run is waited for, and an outage that lasts ends the run", async () => {
  const { models, context, server } = await withServer("anthropic/m", () => yes);
  await models.ask(question, context);
  server.close().closeAllConnections();
  const waiting = skippingWaits(context);
  await expect(models.ask(question, waiting)).rejects.toMatchObject({
    stop: { cause: "model.unavailable" },
    options: { endsRun: true },
  });
  expect(waiting.minutes()).toBeGreaterThanOrEqual(30);
});

/** Sends only `filler` for longer than the stall limit, then the end of a reply. */
async function afterFiller(id, { events }, filler) {
  const answer = async (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(sse(events.slice(0, 1)));
    for (let count = 0; count < 30; count++) response.write(await sleep(100, filler));
    response.end(sse(events.slice(1)));
  };
  const config = { providers: { [id.split("/")[0]]: { stall_seconds: 2, max_retries: 0 } } };
  const { models, context } = await withServer(id, answer, { config });
  return models.ask(question, context).catch(({ message }) => message);
}

const hello = chat({ body: { messages: [] } });

test.each([
  ["pings are", "anthropic/m", yes, sse([{ type: "ping" }]), /^Yes$/],
  ["comments are", "openai/m", hello, ": PROCESSING\n\n", /^Hello$/],
  ["empty chunks are not", "openai/m", hello, sse([{ choices: [{ delta: { content: "" } }] }]), /silent for 2 s/],
])("%s a sign of life", async (_, id, reply, filler, outcome) => {
  expect(await afterFiller(id, reply, filler)).toMatch(outcome);
});

test("a call works after a run has lifted the limit on listeners", async () => {
  const { models, context } = await withModel("Yes", { config: { providers: { openai: { max_retries: 0 } } } });
  await models.ask(question, context);
  const before = defaultMaxListeners;
  onTestFinished(() => setMaxListeners(before));
  setMaxListeners(0);
  expect(await models.ask(question, context)).toBe("Yes");
});

test("only stall_seconds ends a silence, whatever Node's own fetch would allow", async () => {
  const before = getGlobalDispatcher();
  // In place of Node's 300 s.
  setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(before));
  const { models, context, url, events } = await withServer("anthropic/m", () => sleep(2500, yes));
  const plain = fetch(url, { method: "POST", body: "{}" }).catch(({ cause }) => cause.code);
  expect([await models.ask(question, context), await plain]).toEqual(["Yes", "UND_ERR_HEADERS_TIMEOUT"]);
  expect(events("model_retry")).toEqual([]);
});

test.each([
  ["anthropic/m", {}, {}, /Set ANTHROPIC_API_KEY/],
  ["openai/m", {}, { OPENAI_API_KEY: " " }, /Set OPENAI_API_KEY/],
  ["openai/m", {}, { OPENAI_URL: "localhost:8080" }, /base URL.*Set OPENAI_URL/],
  ["antropic/m", {}, {}, /Did you mean "anthropic"/],
  ["own/m", { own: {} }, {}, /providers.own.url/],
  ["own/m", { own: { url: "http://127.0.0.1:1", api_key_env: "OWN_KEY" } }, {}, /Set OWN_KEY/],
  ["bedrock/m", {}, { AWS_PROFILE: "work" }, /Set AWS_REGION/],
  ["bedrock/m", {}, { AWS_REGION: "eu-west-1" }, /AWS_BEARER_TOKEN_BEDROCK, or AWS_PROFILE/],
  ["google/m", {}, {}, /Set GEMINI_API_KEY/],
  ["azure/m", {}, {}, /Set AZURE_OPENAI_ENDPOINT/],
  ["azure/m", {}, { AZURE_OPENAI_ENDPOINT: "http://127.0.0.1:1" }, /Set AZURE_OPENAI_API_KEY/],
  ["vertex/m", {}, { HOME: "/nowhere" }, /gcloud auth application-default login/],
  ["vertex/m", {}, { GOOGLE_APPLICATION_CREDENTIALS: "package.json" }, /Set GOOGLE_CLOUD_PROJECT/],
])("%s with %j and %j says what to set", (id, providers, env, message) => {
  expect(() => resolveEndpoint(id, providers, env)).toThrow(message);
  expect(() => resolveEndpoint(id, providers, env)).toThrow(UsageError);
});

test("a server of one's own needs no key, and a model's name may hold slashes", () => {
  const endpoint = resolveEndpoint("openai/org/model:q4", {}, { OPENAI_URL: "http://127.0.0.1:1/v1" });
  expect(endpoint).toMatchObject({ model: "org/model:q4", key: undefined });
});
