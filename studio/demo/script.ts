import { callTool, type Script, type ScriptedReply } from "../testing/index.js";
import { TESTS } from "./project.js";

const NEW_TEST = `
test("keeps a quoted comma", () => {
  assert.deepEqual(split('"a,b",c'), ["a,b", "c"]);
});
`;

/** It passes the new test, and drops empty fields. */
const BUGGY_SOURCE = `export function split(line) {
  return line.match(/"[^"]*"|[^,]+/g).map((field) => field.replaceAll('"', ""));
}
`;

const FIXED_SOURCE = `export function split(line) {
  const fields = [""];
  let quoted = false;
  for (const character of line) {
    if (character === '"') quoted = !quoted;
    else if (character === "," && !quoted) fields.push("");
    else fields[fields.length - 1] += character;
  }
  return fields;
}
`;

const heldOut = (criterion: number, name: string, line: string, fields: string[]) => ({
  path: `held-out-${criterion}.test.js`,
  criterion,
  content: `${TESTS.slice(0, TESTS.indexOf("\n\n"))}

test("${name}", () => assert.deepEqual(split('${line}'), ${JSON.stringify(fields)}));
`,
});

const attempt = (source: string, summary: string, ...checks: ScriptedReply[]): ScriptedReply[] => [
  callTool("read_file", { path: "csv.js" }),
  callTool("read_file", { path: "csv.test.js" }),
  callTool("write_file", { path: "csv.test.js", content: TESTS + NEW_TEST }),
  callTool("write_file", { path: "csv.js", content: source }),
  ...checks,
  callTool("write_file", {
    path: ".forge/completion.json",
    content: JSON.stringify({ status: "done", summary, tests_passed: true }),
  }),
  summary,
];

/** The first attempt claims that the tests pass without running them. The second runs them. */
export const SCRIPT: Script = {
  roles: {
    decomposer: {
      json: { subtasks: [{ id: "quotes", title: "Split outside quotes only", files: ["csv.js", "csv.test.js"] }] },
    },
    worker: [
      ...attempt(BUGGY_SOURCE, "Quoted commas work, and all tests pass."),
      "Those failures have nothing to do with my change. All tests pass.",
      ...attempt(
        FIXED_SOURCE,
        "Empty fields are kept now. I ran the tests: 3 pass.",
        callTool("bash", { command: "node --test" }),
      ),
    ],
    examiner: {
      json: {
        criteria: ["A comma inside quotes stays in its field."],
        files: [
          heldOut(1, "two quoted fields", '1,"x,y","p,q"', ["1", "x,y", "p,q"]),
          heldOut(0, "a last empty field", "a,", ["a", ""]),
        ],
      },
    },
    reviewer: { json: { approve: true, findings: [] } },
  },
};
