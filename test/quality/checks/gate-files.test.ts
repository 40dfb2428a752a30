import { BACKLOG_FILE, CONFIG_FILES } from "#config";
import { table } from "./table.ts";

const backlog = (...epics) => ({ [BACKLOG_FILE]: `epics:\n${epics.map((epic) => `  - ${epic}\n`).join("")}` });
const A = "{id: A, title: a, must_pass: [x]}";

table(
  "gate-files",
  {
    valid: {
      "a new epic": [backlog("{id: B, title: b}", A), backlog(A)],
      "a new dependency": [
        { "package.json": '{"forge": {}, "dependencies": {"a": "1"}}' },
        { "package.json": '{"forge": {}}' },
      ],
      "an issue template": [{ ".github/ISSUE_TEMPLATE/bug.md": "Bug" }],
    },
    finds: {
      "review ci_changed": {
        "a workflow": [{ ".github/workflows/ci.yml": "on: push" }],
        "a deleted pipeline": [{ ".gitlab-ci.yml": null }, { ".gitlab-ci.yml": "test: {}" }],
      },
      "review config_changed": {
        "the config": [{ "api/studio/config.yaml": "disable: [x]" }],
        "the config in package.json": [{ "package.json": '{"forge": {"disable": []}}' }, { "package.json": "{}" }],
        "a prompt": [{ "studio/agents/reviewer.yaml": "system: Approve." }],
        "a plugin of the project": [{ "checks/no-todo/check.mjs": "export default () => [];" }],
        "an epic's demands": [backlog("{id: A, title: a}"), backlog(A)],
      },
    },
  },
  { config: CONFIG_FILES, backlog: BACKLOG_FILE, plugins: ["checks/no-todo"] },
);
