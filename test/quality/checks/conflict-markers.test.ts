import { py, pyTest, table } from "./table.ts";

const CONFLICT = `${"<".repeat(7)} HEAD\na\n=======\nb\n${">".repeat(7)} topic\n`;

table("conflict-markers", {
  valid: {
    "a heading": [{ "README.rst": "Install\n=======\n" }],
    "a page about conflicts": [{ "docs/git.md": `A conflict:\n\`\`\`\n${CONFLICT}\`\`\`\n` }],
    "a test's input": [pyTest(`TEXT = """\n${CONFLICT}"""`)],
  },
  finds: {
    "fail conflict_marker": {
      "in a text": [{ "CHANGES.md": CONFLICT.replaceAll("\n", "\r\n") }],
      "in a docstring": [py(`"""\n${CONFLICT}"""`)],
      "half resolved": [{ "a.yaml": `b\n${">".repeat(7)} topic\n` }],
    },
  },
});
