import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { callTool } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { findSecrets } from "#config";
import { Redactor } from "#kernel";
import { scriptedHost } from "../support/git-hosts/scripted-host.ts";
import { forgeOn } from "../support/session.ts";
import { withTeam } from "../support/team.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const KEY = 'Zq7/own+"key"-of this test=0123456789abcdef';
const redactor = new Redactor(
  findSecrets({
    MY_KEY: KEY,
    DB_PASSWORD: "horse pony",
    DB_URL: "db://app:in%40the-url@host/x?access_token=Param1234",
    WEAK_URL: "db://admin:admin@host/x",
    POSTGRES_PASSWORD: "postgres",
    KEY_FOLDER: process.cwd(),
    TOKEN_URL: "https://login.example.com/token",
  }),
);
const encoded = (text, encoding) => Buffer.from(text).toString(encoding);

test.each([
  ["as it is", KEY],
  ["in JSON", JSON.stringify(KEY).slice(1, -1)],
  ["in JSON, twice", JSON.stringify(JSON.stringify(KEY)).slice(3, -3)],
  ["in a URL", encodeURIComponent(KEY)],
  ["in hex", encoded(KEY, "hex")],
  ["short, in a form", "horse+pony"],
  ["taken from a URL", "in@the-url"],
  ["taken from a query", "Param1234"],
  ["weak, beside its user", "admin:admin"],
])("a secret is hidden %s", (_, text) => {
  expect(redactor.text(`<${text}>`)).toMatch(/^<\[redacted:\w+\]>$/);
});

test.each(["", "a", "ab"])("a secret is hidden in the base64 of other data (%j)", (before) => {
  expect(redactor.text(encoded(`${before}${KEY}\n`, "base64"))).toMatch(/^.{0,4}\[redacted:MY_KEY\].{0,4}$/);
});

test("any piece of 16 characters is hidden, wherever it stands", () => {
  fc.assert(
    fc.property(fc.nat(KEY.length - 16), fc.integer({ min: 16, max: 60 }), fc.nat(20), (from, length, padding) => {
      const before = "#".repeat(padding);
      expect(redactor.text(`${before}${KEY.slice(from, from + length)}#`)).toBe(`${before}[redacted:MY_KEY]#`);
    }),
  );
});

test("plain words, paths and addresses stay, and so do ids, commits and a repair's files", () => {
  const plain = `postgres admin ${process.cwd()} https://login.example.com/token`;
  expect(redactor.text(plain)).toBe(plain);
  const kept = { epic: KEY, commit: KEY, files: [KEY], tests: { "a.test.js": KEY } };
  expect(redactor.data({ ...kept, message: KEY, receipt: { tests: { flaky: [KEY] } } })).toEqual({
    ...kept,
    message: "[redacted:MY_KEY]",
    receipt: { tests: { flaky: ["[redacted:MY_KEY]"] } },
  });
});

test.each([
  ["TOKENIZER_MODEL", "bert-base-uncased", false],
  ["KEYCLOAK_REALM", "Acme-Production", false],
  ["CACHE_KEY_PREFIX", "myapp:cache:v2:", false],
  ["COOKIE_DOMAIN", "app.example.com", false],
  ["API_KEY_PROD", "Dummy9f3k2x77q", true],
  ["GITHUB_TOKEN_2", "dummy-plain-words", true],
  ["DB_PASSWORD_PROD", "dummy-plain-words", true],
  ["PGPASSWORD", "dummy-plain-words", true],
  ["npm_config__authToken", "dummy-plain-words", true],
  ["SLACK_WEBHOOK_URL", "https://hooks.invalid/dummy", true],
])("%s=%s is a secret: %s", (name, value, isSecret) => {
  expect(findSecrets({ [name]: value })).toEqual(isSecret ? [{ name, value }] : []);
});

const PASSWORD = "Dummy-pass-4711";
const env = { DATABASE_URL: `postgres://app:${PASSWORD}@db.invalid/app` };
const PASSES_IT = { env: ["DATABASE_URL"] };

test("no secret reaches the journal, the output, a prompt, the commit, the receipt or the pull request", async () => {
  const bash = (command) => callTool("bash", { command });
  const { project, model } = await withTeam(
    {
      worker: [
        bash(`echo $DATABASE_URL; echo 'echo $DATABASE_URL; exit 1' > tests/a.sh`),
        "Done.",
        bash(adds("a")),
        "Done.",
      ],
    },
    {
      epics: [{ id: "E1", title: `Use ${PASSWORD}` }],
      config: {
        worker_runtime: "builtin",
        delivery: "pr",
        git_host: "github",
        project: PASSES_IT,
        verification: {
          steps: [{ name: "db", run: "test ! -e a.txt || { echo no $DATABASE_URL; exit 1; }", required: false }],
        },
      },
    },
  );
  onTestFinished(model.close);
  const github = await scriptedHost();
  github.publish(project);
  const { outcome, events } = await project.run([], { env: { ...env, ...model.env, ...github.env } });
  expect(outcome.cause).toBe("merge.pending");
  const journal = join(project.root, ".forge/journal");
  const places = {
    events: JSON.stringify(events),
    journal: readFileSync(join(journal, "data.mdb"), "latin1"),
    logs: (await project.forge(["logs", "E1"])).stdout,
    prompts: JSON.stringify(model.requests),
    commit: project.git("log", "-1", "--format=%B", "forge/E1"),
    receipt: project.git("notes", "--ref=forge", "show", "forge/E1"),
    pull: JSON.stringify(github.pulls),
  };
  for (const [place, text] of Object.entries(places))
    expect([place, text.includes(PASSWORD), text.includes("redacted:DATABASE")]).toEqual([place, false, true]);
  for (const path of [".forge", ".forge/journal", ".forge/journal/data.mdb"])
    expect(statSync(join(project.root, path)).mode & 0o077, path).toBe(0);
});

test("a worker's files are never redacted: a secret or a mark in one waits for a person", async () => {
  const worker = `${adds("E1")}; echo $DATABASE_URL > url.md; echo '[redacted:DATABASE_URL]' > mark.md`;
  const project = tinyProject({ worker, config: { project: PASSES_IT, quality_gates: { max_attempts: 1 } } });
  const { outcome } = await project.run([], { env });
  expect(outcome.findings.map(({ code, file }) => `${code} ${file}`).sort()).toEqual([
    "redaction_mark mark.md",
    "secret url.md",
  ]);
  expect([outcome.kind, project.git("show", "forge/E1:url.md")]).toEqual(["escalated", env.DATABASE_URL]);
});

test("a value that the project's files hold is shown as it is, unless it is a provider's key", async () => {
  const project = tinyProject({ files: { "compose.yaml": "Shared-1234 Provider-1234\n" } });
  project.commit({ ".env": "DB_PASSWORD=Shared-1234\nOPENAI_API_KEY=Provider-1234\nMY_TOKEN=Private-1234\n" });
  expect((await forgeOn(project)).forge.redact("Shared-1234 Provider-1234 Private-1234")).toBe(
    "Shared-1234 [redacted:OPENAI_API_KEY] [redacted:MY_TOKEN]",
  );
});

test.each([
  "app:Dummy-81kq2@tcp(db.invalid:3306)/app",
  "app:Dummy-81kq2@db.invalid:5432",
  "host=db.invalid password=Dummy-81kq2 dbname=app",
  "Password=Dummy-81kq2;Server=db.invalid",
  '{"user":"app","password":"Dummy-81kq2"}',
  "-Xmx1g -Ddb.password=Dummy-81kq2",
])("the password in the value %s is found", (value) => {
  expect(new Set(findSecrets({ CONNECTION: value }).map((secret) => secret.value))).toEqual(new Set(["Dummy-81kq2"]));
});

test("the secrets in copied files and folders are hidden, and their other settings are not", async () => {
  const project = tinyProject({ config: { project: { copy: ["database.yml", "local"] } } }).write({
    "database.yml":
      "database: shop_development\npassword: Dummy-yaml-1 # ours\nurl: postgres://app:Dummy-url-2@db.invalid/app\n",
    "local/master.key": "Dummy-file-3\n",
    "local/cloud/account.json": '{"project":"shop-project-1","private_key":"Dummy-json-4"}',
    "local/settings.xml": "<server>\n<password>Dummy-xml-5</password></server>",
    "local/lexer.js": "const token = readNextWord(text);\n",
  });
  const { forge } = await forgeOn(project);
  for (const secret of ["Dummy-yaml-1", "Dummy-url-2", "Dummy-file-3", "Dummy-json-4", "Dummy-xml-5"])
    expect(forge.redact(secret)).toMatch(/^\[redacted:[\w.]+\]$/);
  const plain = "shop_development shop-project-1 readNextWord(text);";
  expect(forge.redact(plain)).toBe(plain);
});
