import { execFile, spawn } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import * as sdk from "forge-agent/sdk";
import { describe, expect, test } from "vitest";
import { extractJson } from "../../dist/studio/sdk/json-text.js";
import { locateForge } from "../../dist/studio/sdk/locate.js";
import { BIN, isAlive, ROOT, tempFolder, testWith, until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const INIT = { type: "system", subtype: "init", session_id: "s" };
const RESULT = { type: "result", result: "ok", session_id: "s", usage: {} };
const prints = (...lines) => `cat <<'END'\n${lines.map((line) => JSON.stringify(line)).join("\n")}\nEND`;

/** A shell script in the place of the command. It records its arguments, and `$0.NAME` is its to write. */
function script(body = prints(INIT, RESULT), file = join(tempFolder("é sdk"), "forge")) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\nprintf '%s\\0' "$@" > "$0.args"\n${body}\n`, { mode: 0o755 });
  const read = (name) => readFileSync(`${file}.${name}`, "utf8");
  return {
    file,
    read,
    config: { forgePath: file },
    args: () => read("args").split("\0").slice(0, -1),
    pids: () => read("pids").trim().split(/\s+/),
  };
}

async function collect(stream) {
  const seen = [];
  try {
    for await (const item of stream) seen.push(item);
    return { seen };
  } catch (error) {
    return { seen, error };
  }
}
const ask = ({ config }, options, prompt = "Hi") => collect(sdk.query({ prompt, options, config }));

describe("what the command is given", () => {
  test.each([
    [{}, []],
    [{ continue: false, disallowedTools: [], title: undefined }, []],
    [{ agent: "fixer" }, ["--agent", "fixer"]],
    [{ conversationId: "c" }, ["--conversation-id", "c"]],
    [{ sandbox: "s" }, ["--sandbox", "s"]],
    [{ cwd: "a b" }, ["--directory", "a b"]],
    [{ maxTurns: 0 }, ["--max-turns", "0"]],
    [{ tools: [] }, ["--tools", ""]],
    [{ tools: ["a", "b"] }, ["--tools", "a,b"]],
    [{ allowedTools: [] }, ["--allowed-tools", ""]],
    [{ disallowedTools: ["a"] }, ["--disallowed-tools", "a"]],
    [{ continue: true }, ["--continue"]],
    [{ resume: "r" }, ["--resume", "r"]],
    [{ title: "--version" }, ["--title=--version"]],
    [{ systemPrompt: "$(x) 'y'" }, ["--system-prompt", "$(x) 'y'"]],
    [{ reasoningEffort: "max" }, ["--reasoning-effort", "max"]],
    [{ mcpServers: { a: { url: "u" } } }, ["--mcp-config", '{"mcpServers":{"a":{"url":"u"}}}']],
    [{ outputFormat: { type: "json_schema", schema: {} } }, ["--output-schema", "{}"]],
  ])("%j", async (options, flags) => {
    const forge = script();
    expect(await ask(forge, options)).toEqual({ seen: [INIT, RESULT] });
    expect(forge.args().filter((arg) => arg !== "--json")).toEqual(["-p", "Hi", ...flags]);
    expect(forge.args()).toContain("--json");
  });

  test("a prompt that can't be an argument goes to standard input", async () => {
    const forge = script(`cat > "$0.input"\n${prints(RESULT)}`);
    for (const prompt of ["é".repeat(100_000), "-", "--", "-C is what?", "--directory=x", "a\0b"]) {
      await ask(forge, {}, prompt);
      expect([forge.args()[1], forge.read("input")]).toEqual(["-", prompt]);
    }
  });

  test("the option's model overrides the config's, and env adds and removes", async () => {
    const forge = script(`echo "$FORGE_MODEL $ADDED $HOME" > "$0.env"\n${prints(RESULT)}`);
    const config = { ...forge.config, model: "a/config" };
    await ask({ config }, { env: { ADDED: "1", HOME: undefined } });
    expect(forge.read("env")).toBe("a/config 1 \n");
    await ask({ config }, { model: "a/option" });
    expect(forge.read("env")).toMatch(/^a\/option /);
  });
});

test("the command is found by FORGE_PATH, the config, the package, PATH, then ~/.local/bin", () => {
  const HOME = tempFolder();
  const [named, configured, listed] = [script().file, script().file, script().file];
  const local = script("", join(HOME, ".local/bin/forge")).file;
  const [env, bundled] = [{ HOME, PATH: dirname(listed) }, () => undefined];
  expect(locateForge({ ...env, FORGE_PATH: named }, { forgePath: configured })).toEqual([named]);
  expect(locateForge(env, { forgePath: configured })).toEqual([configured]);
  expect(locateForge(env, {})).toEqual([process.execPath, BIN]);
  expect(locateForge(env, {}, bundled)).toEqual([listed]);
  chmodSync(listed, 0o644);
  expect(locateForge(env, {}, bundled)).toEqual([local]);
  expect(() => locateForge({ HOME: tempFolder() }, {}, bundled)).toThrow(sdk.ForgeBinaryNotFoundError);
  for (const FORGE_PATH of [join(HOME, "nothing"), HOME, listed])
    expect(() => locateForge({ FORGE_PATH }, { forgePath: configured })).toThrow(`FORGE_PATH is "${FORGE_PATH}"`);
});

describe("what the command prints", () => {
  test("split characters, CRLF, blank lines, other kinds and no last newline change nothing", async () => {
    const forge = script(String.raw`printf '{"type":"assistant","content":"\303'; sleep 0.05
      printf '\251\342\200\250"}\r\n\n{"type":"tool_result"}\n%s' '${JSON.stringify(RESULT)}'`);
    expect(await ask(forge)).toEqual({ seen: [{ type: "assistant", content: "é\u2028" }, RESULT] });
  });

  test("a reported error is a message, and no exception", async () => {
    const reported = { type: "error", error: "No model", exitCode: 2 };
    expect(await ask(script(`${prints(reported)}\nexit 2`))).toEqual({ seen: [reported] });
  });

  test.each([
    ["exit 3", 3],
    ["kill -9 $$", 137],
    ["exit 0", 0],
    [`${prints(RESULT)}\nexit 1`, 1],
  ])("an end by %j is an error message, then ForgeProcessError", async (ending, exitCode) => {
    const heard = [];
    const { seen, error } = await ask(script(`echo boom >&2\n${ending}`), { stderr: (text) => heard.push(text) });
    expect(seen.at(-1)).toEqual({ type: "error", error: expect.stringContaining("boom"), exitCode });
    expect(error).toBeInstanceOf(sdk.ForgeProcessError);
    expect([error.exitCode, error.stderr, heard.join("")]).toEqual([exitCode, "boom\n", "boom\n"]);
  });

  test.each(["Hello", "null", "{}"])("%s is a ForgeOutputParseError", async (line) => {
    const { error } = await ask(script(`echo '${line}'; sleep 600`));
    expect(error).toBeInstanceOf(sdk.ForgeOutputParseError);
    expect(error.line).toBe(line);
  });

  test("a script whose interpreter is missing is not found", async () => {
    const forge = script();
    writeFileSync(forge.file, "#!/no/such/shell\n");
    expect((await ask(forge)).error).toBeInstanceOf(sdk.ForgeBinaryNotFoundError);
  });

  test("a fault in the stderr callback comes out of the loop", async () => {
    const { error } = await ask(script("echo x >&2; sleep 600"), { stderr: () => JSON.parse("") });
    expect(error).toBeInstanceOf(SyntaxError);
  });

  test.each([
    [' "text" ', '"text"'],
    ['Here:\n```json\n{"a": "}\\""}\n```\nSee [1].', '{"a": "}\\""}'],
    ['Not {this} or {"a":1}, but [{"id":12345678901234567890}]', '[{"id":12345678901234567890}]'],
    ["The primes: [2, 3]", "[2, 3]"],
    ["No {JSON here", undefined],
    ['{"items": [{"a": 1}, {"a"', undefined],
    ['<think>{"a": 1}?</think>I cannot say.', undefined],
  ])("the JSON in %j", (reply, json) => expect(extractJson(reply)).toBe(json));

  test("outputFormat gives the JSON, or else the text unchanged", async () => {
    const outputFormat = { type: "json_schema", schema: {} };
    const resultOf = async (result, options) =>
      (await ask(script(prints({ ...RESULT, result })), options)).seen[0].result;
    expect(await resultOf('So: {"a":1}', { outputFormat })).toBe('{"a":1}');
    expect(await resultOf(" None ", { outputFormat })).toBe(" None ");
    expect(await resultOf('So: {"a":1}', {})).toBe('So: {"a":1}');
  });
});

describe("the process tree", () => {
  const family = (first = "") => script(`${first}\nsleep 600 & echo $$ $! > "$0.pids"\n${prints(INIT, INIT)}\nwait`);
  const allEnd = (forge) => until(() => !forge.pids().some(isAlive), "the processes to end");

  test("ends on abort while nobody reads, though it ignores SIGTERM", async () => {
    const [forge, abortController] = [family("trap '' TERM"), new AbortController()];
    const stream = sdk.query({ prompt: "Hi", options: { abortController }, config: forge.config });
    await stream.next();
    abortController.abort("enough");
    await allEnd(forge);
    await expect(stream.next()).rejects.toMatchObject({ name: "ForgeAbortError", cause: "enough" });
  });

  testWith("bash", "ps")("ends on leaving the loop, with a descendant in another group", async () => {
    const forge = script(
      `bash -c 'set -m; sleep 600 & echo $$ $! > "$0.pids"; echo "$1"; wait' "$0" '{"type":"system"}'`,
    );
    for await (const _ of sdk.query({ prompt: "Hi", config: forge.config })) {
      expect(forge.pids().map(isAlive)).toEqual([true, true]);
      break;
    }
    await allEnd(forge);
  });

  test("ends with the command, though a child holds the pipe", async () => {
    const forge = script(`sleep 600 & echo $! > "$0.pids"\n${prints(RESULT)}`);
    expect(await ask(forge)).toEqual({ seen: [RESULT] });
    await allEnd(forge);
  });

  test("ends when the caller is killed", async () => {
    const forge = family();
    const program =
      'import { query } from "forge-agent/sdk"; for await (const _ of query({ prompt: "" })) console.log()';
    const env = { ...process.env, FORGE_PATH: forge.file };
    const caller = spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: ROOT, env });
    await new Promise((printed) => caller.stdout.once("data", printed));
    expect(forge.pids().map(isAlive)).toEqual([true, true]);
    caller.kill("SIGKILL");
    await allEnd(forge);
  });

  test("never starts after an abort", async () => {
    const [forge, abortController] = [script(), new AbortController()];
    abortController.abort();
    expect((await ask(forge, { abortController })).error).toBeInstanceOf(sdk.ForgeAbortError);
    expect(existsSync(`${forge.file}.args`)).toBe(false);
  });

  testWith("bun")("ends under Bun, which also starts the package's own command", async () => {
    const forge = family();
    const program = `import { query } from "forge-agent/sdk";
      for await (const { type } of query({ prompt: "Hi", config: ${JSON.stringify(forge.config)} })) { console.log(type); break; }
      for await (const { error } of query({ prompt: " ", options: { cwd: ${JSON.stringify(tempFolder())} } })) console.log(error);`;
    const { stdout } = await promisify(execFile)("bun", ["--no-install", "-e", program], { cwd: ROOT });
    expect(stdout).toMatch(/^system\nThe prompt is empty/);
    await allEnd(forge);
  });
});

describe("verify and run", () => {
  test("run lands an epic, and verify refuses a change that breaks it", async () => {
    const project = tinyProject();
    const { seen, error } = await collect(sdk.run({ cwd: project.root, until: new Date(Date.now() + 3_600_000) }));
    expect(error).toBeUndefined();
    expect(seen.filter((event) => sdk.isEvent(event, "epic_outcome"))).toMatchObject([{ epic: "E1", kind: "done" }]);
    expect(seen.findLast((event) => event.type === "run_finished").ok).toBe(true);
    project.write({ "greeting.txt": "bye\n" });
    const receipt = await sdk.verify({ cwd: project.root, base: "HEAD", kind: "chore", mustPass: ["greeting"] });
    expect(receipt.verdict).toBe("fail");
    expect(JSON.stringify(receipt.findings)).toContain("greeting");
  });

  test("no receipt, a pass with a failing exit code, and an unfinished run are errors", async () => {
    for (const body of ["exit 2", `${prints({ verdict: "pass" })}\nexit 1`])
      await expect(sdk.verify({}, script(body).config)).rejects.toBeInstanceOf(sdk.ForgeProcessError);
    const died = await collect(sdk.run({}, script(`${prints({ type: "run_started" })}\nexit 1`).config));
    expect(died.error).toBeInstanceOf(sdk.ForgeProcessError);
    const failed = { type: "run_finished", ok: false };
    expect(await collect(sdk.run({}, script(`${prints(failed)}\nexit 1`).config))).toEqual({ seen: [failed] });
  });
});
