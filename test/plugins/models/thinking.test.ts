import { expect, test } from "vitest";
import { z } from "zod";
import { withoutBoundThinking } from "../../../plugins/models/thinking.ts";
import { converse } from "../workers/builtin/harness.ts";
import { envFor, turn, withServer } from "./harness.ts";
import { claude, claudeEvents, refuse, serve } from "./servers.ts";

const id = "anthropic/claude-sonnet-5-5";
const thinkingIn = ({ body }) =>
  body.messages.flatMap(({ content }) => content).filter(({ signature }) => signature).length;
const done = { type: "text", text: "Done" };

test("thinking goes back while the history holds, and is left out once compaction has changed it", async () => {
  let n = 0;
  const next = () => (++n > 12 ? done : { type: "tool_use", id: `t${n}`, name: "fill", input: { n } });
  const { url, seen, statuses } = await serve(claude(next));
  const fill = {
    name: "fill",
    description: "",
    input: z.object({ n: z.number() }),
    run: async ({ n }) => `${n} `.repeat(3000),
  };
  const files = { "studio/models.yaml": { context_windows: { [id]: 16_000 } } };
  const { text, events } = await converse([], { env: envFor(id, url), files, request: { tools: [fill] } });
  expect([text, new Set(statuses())]).toEqual(["Done", new Set([200])]);
  expect(events("conversation_compacted").length).toBeGreaterThan(1);
  // It builds up, drops to the one block before the first cut, and builds up again.
  expect(seen.map(thinkingIn).join(" ")).toMatch(/^0 1 2 3 .* 1 2 3/);
});

test.each([
  ["nothing", {}, 1],
  ["the system prompt", { system: "Be quick." }, 0],
  ["the tools", { tools: [{ ...turn.tools[0], name: "shell" }] }, 0],
])("a stored conversation goes on after a change of %s", async (_, change, kept) => {
  const { models, context, seen, statuses } = await withServer(
    id,
    claude(() => done),
  );
  const { message } = await models.reply(turn, context);
  const messages = JSON.parse(JSON.stringify([...turn.messages, message, { role: "user", content: "More" }]));
  await models.reply({ ...turn, ...change, messages }, context);
  expect([statuses(), thinkingIn(seen[1])]).toEqual([[200, 200], kept]);
});

test("thinking that the server refuses all the same is left out, and the effort stays", async () => {
  const answer = (request) =>
    thinkingIn(request) > 0 ? refuse(400, "Invalid `signature` in `thinking` block") : claude(() => done)(request);
  const { models, context, seen, statuses } = await withServer(id, answer);
  const { message } = await models.reply(turn, context);
  await models.reply({ ...turn, messages: [...turn.messages, message, { role: "user", content: "More" }] }, context);
  expect([statuses(), seen[2].body.output_config]).toEqual([[200, 400, 200], { effort: "medium" }]);
});

test("only Claude's thinking is left out, by whatever route it came", () => {
  const after = (providerOptions) => {
    const content = [
      { type: "reasoning", text: "", providerOptions },
      { type: "tool-call", providerOptions },
    ];
    return JSON.stringify(withoutBoundThinking({ role: "assistant", content }).content);
  };
  const routed = (format) => ({ openrouter: { reasoning_details: [{ format }] } });
  expect(after({ bedrock: { signature: "s" } })).not.toContain("reasoning");
  expect(after(routed("anthropic-claude-v1"))).toBe('[{"type":"tool-call"}]');
  for (const kept of [routed("google-gemini-v1"), { google: { thoughtSignature: "s" } }, { openai: { itemId: "i" } }])
    expect(after(kept).split(JSON.stringify(kept))).toHaveLength(3);
});

test.each([
  [10_000, [3000, 12_000], "Done"],
  [Infinity, [3000, 12_000, 48_000, 128_000], ""],
])("a reply that needs %d tokens to think is asked for with the limits %j", async (needed, limits, text) => {
  const thinking = { type: "thinking", signature: "s" };
  const answer = ({ body }) => ({
    events:
      body.max_tokens < needed
        ? claudeEvents([thinking], { stop_reason: "max_tokens" })
        : claudeEvents([thinking, done]),
  });
  const { models, context, seen } = await withServer(id, answer);
  const reply = await models.reply({ ...turn, maxTokens: 3000 }, context);
  expect(seen.map(({ body }) => body.max_tokens)).toEqual(limits);
  expect(reply).toMatchObject({ text, truncated: !text, usage: { input_tokens: 100 * limits.length } });
});
