import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Epic } from "forge-agent";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { openForge } from "#internal";
import { KernelEvent } from "#kernel";
import { builtins } from "../../dist/plugins/builtins.js";
import { COMMANDS } from "../../dist/studio/cli/commands.js";
import { publicApi } from "../support/api.ts";
import { Project, ROOT } from "../support/project.ts";

// Some plugins declare their events only where they are switched on.
const overrides = { delivery: "pr", notify: "true" };
const session = await openForge({ cwd: new Project().root, builtins, overrides });
afterAll(session.close);

const cell = (text) => `${text ?? ""}`.replaceAll("|", "\\|").replaceAll("\n", " ");
const code = (text) => `\`${text}\``;
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
const page = (title, ...parts) =>
  `${[`# ${title}`, "Written from the source by `npm run docs`.", ...parts].join("\n\n")}\n`;
const jsonSchema = (schema) => z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });

function keysOf({ properties = {} }, prefix = "") {
  return Object.entries(properties).flatMap(([name, field]) => {
    if (field.properties) return keysOf(field, `${prefix}${name}.`);
    const type = field.enum?.join(", ") ?? field.type ?? field.anyOf?.map((option) => option.type).join(" or ");
    const fallback = field.default === undefined ? "" : code(JSON.stringify(field.default));
    return [[code(prefix + name), type, fallback, field.description]];
  });
}

const eventRow = (type, schema) => [
  code(type),
  Object.keys(schema.shape)
    .filter((key) => key !== "type")
    .join(", "),
  schema.description,
];

const PAGES = {
  api: () =>
    page(
      "API",
      "Every name that the package exports. Start with the [plugin guide](../plugins.md). The types give each signature.",
      ...publicApi().map(({ entry, names }) =>
        [`## ${code(entry)}\n`, ...names.map(({ name, description }) => `- ${code(name)}: ${description}`)].join("\n"),
      ),
    ),
  config: () =>
    page(
      "Config keys",
      table(["Key", "Type", "Default", "Meaning"], keysOf(jsonSchema(session.project.schema))),
      "## An epic's keys",
      table(["Key", "Type", "Default", "Meaning"], keysOf(jsonSchema(Epic))),
    ),
  commands: () =>
    page(
      "Commands",
      "Each takes `-C DIR`, `--json` and `--help`. Exit 2 always means a wrong call or config.",
      ...[...COMMANDS, ...session.commands].map(({ name, description, arguments: args = [], options = [] }) =>
        [
          `## ${code(["forge", name, ...args].join(" "))}`,
          `${description}.`,
          options.map((option) => `- ${code(option.flags)}: ${option.description}`).join("\n"),
        ]
          .filter(Boolean)
          .join("\n\n"),
      ),
    ),
  events: () =>
    page(
      "Events",
      "Each has `seq`, `time` and `type`, and where they apply `epic` and `subtask`. Only the kernel writes those of the first table.",
      table(
        ["Type", "Fields", "Meaning"],
        KernelEvent.options.map((schema) => eventRow(schema.shape.type.value, schema)),
      ),
      "## Of the built-in plugins",
      table(
        ["Type", "Fields", "Meaning"],
        [...session.eventSchemas].map(([type, schema]) => eventRow(type, schema)),
      ),
    ),
  plugins: () =>
    page(
      "Built-in plugins",
      "Any that isn't required can be listed under `disable`.",
      table(
        ["Name", "Required", "Does"],
        builtins.map(({ name, required, description }) => [code(name), required ? "yes" : "", description]),
      ),
    ),
};

test.each(Object.keys(PAGES))("docs/reference/%s.md is current", async (name) => {
  await expect(PAGES[name]()).toMatchFileSnapshot(join(ROOT, "docs/reference", `${name}.md`));
});

test.each(publicApi())("every name that $entry exports is documented", async ({ entry, names }) => {
  expect(names.filter(({ description }) => !description)).toEqual([]);
  expect(names.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(await import(entry))));
});

test("every link between the docs leads to a file", () => {
  const pages = [
    "README.md",
    ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((path) => join("docs", path)),
  ].filter((path) => path.endsWith(".md"));
  const broken = pages.flatMap((path) =>
    [...readFileSync(join(ROOT, path), "utf8").matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)]
      .filter(([, link]) => !existsSync(join(ROOT, dirname(path), link)))
      .map(([, link]) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});
