import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { runProcess } from "forge-agent";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fakeInternet, loopbackServer } from "../../support/internet.ts";
import { ROOT, testWith } from "../../support/project.ts";
import { adds, tinyProject } from "../../support/tiny.ts";
import { testSandboxRules } from "./rules.ts";
import { sandboxFor, searchFor, unlanded, writeFiles } from "./support.ts";

const sandboxed = testWith("bwrap", "curl");

describe("under bubblewrap", () => testSandboxRules(sandboxed, { isolation: "os" }));

sandboxed("installations are readable, but not their neighbours, their tokens or the rest of the machine", async () => {
  // Neither in a home folder, nor in the temp folder, unless the repository is.
  const elsewhere = mkdtempSync(join(ROOT, ".sandbox-test-"));
  onTestFinished(() => rmSync(elsewhere, { recursive: true }));
  writeFiles(elsewhere, { "app/.env": "decoy-elsewhere" });
  const { HOME, sh } = await sandboxFor({
    home: {
      ".config/mise/config.toml": '[tools]\nnode = "22"\n[env]\nANY = "decoy-mise"\n',
      ".virtualenvs/other/notes": "decoy-other-venv",
      ".virtualenvs/active/pyvenv.cfg": "venv\n",
      ".virtualenvs/active/bin/postactivate": "export DB_PASSWORD=decoy-postactivate\n",
      ".nvm/versions/node/v20/etc/npmrc": "//r.test/:_authToken=decoy-nvm\n",
      ".rye/credentials": 'token = "decoy-rye"\n',
      "dotfiles/bin/mine": "script\n",
      "dotfiles/secrets.zsh": "decoy-dotfiles",
      "stowed/linked": "linked\n",
      "stowed/secrets.zsh": "decoy-stowed",
      "code/other/bin/rails": "",
      "code/other/lib/code": "",
      "code/other/.git/config": "decoy-other-git",
      "code/other/api/.env": "decoy-other-env",
      "jdk/bin/java": "",
      "jdk/lib/modules": "",
      "jdk/tool.env": "jdk\n",
    },
    prepare(_, HOME) {
      symlinkSync(join(HOME, "stowed/linked"), join(HOME, "dotfiles/bin/linked"));
      const folders = ["dotfiles", "code/other", "jdk", ".virtualenvs/active"].map((name) => join(HOME, name, "bin"));
      vi.stubEnv("PATH", [process.env.PATH, ...folders].join(":"));
    },
  });
  expect(await sh(searchFor("decoy", HOME, elsewhere))).toBe("");
  const needed = "dotfiles/bin/* jdk/tool.env .virtualenvs/active/pyvenv.cfg .config/mise/config.toml";
  expect(await sh(`cd ~; cat ${needed}`)).toMatch(/^linked\nscript\njdk\nvenv\n\[tools\]\nnode = "22"\n/);
});

test("a copied folder keeps all but the provider's keys, and its other secrets are redacted", async () => {
  const provider = { name: "provider", apiVersion: 1, apply: (forge) => forge.addSecret("MODEL_KEY") };
  const { forge, sh } = await sandboxFor({
    builtins: [provider],
    env: { MODEL_KEY: "decoy-model-key" },
    config: { isolation: "none", project: { copy: ["local"] } },
    prepare: (project) =>
      project.write({
        "local/api/.env": "MODEL_KEY=decoy-other-key\nDB_PASSWORD=decoy-Database-1\n",
        "local/keys.json": '{\n"key": "decoy-model-key"\n}\n',
        "local/read.py": "MODEL_KEY = read()\n",
      }),
  });
  const output = await sh("cd local; cat api/.env keys.json read.py");
  expect(output).toBe("DB_PASSWORD=decoy-Database-1\n{\n}\nMODEL_KEY = read()\n");
  expect(forge.redact(output)).not.toContain("decoy");
});

testWith("linux")("no child inherits the journal or the cache, whoever starts it", async () => {
  const { forge } = await sandboxFor({ config: { isolation: "none" } });
  forge.journal.blobs.putSync("key", "value");
  forge.cache.table("any").putSync("key", "value");
  const list = "ls /proc/$$/fd; true";
  expect(execFileSync("sh", ["-c", list], { encoding: "utf8" })).toBe("0\n1\n2\n");
  expect((await runProcess(list)).stdout).toBe("0\n1\n2\n");
  expect(await forge.repository.git(["-c", `alias.open=!${list}`, "open"])).toBe("0\n1\n2");
});

sandboxed("a run's log names a refused host, with the setting that allows it", async () => {
  const internet = await fakeInternet();
  const project = tinyProject({
    worker: `${adds("it")}; curl -s https://other.test; true`,
    files: { "package.json": { name: "app" } },
    config: { isolation: "auto", project: { language: "custom" } },
  });
  const { of } = await project.run([], { env: internet.env });
  const advice = 'add "other.test" to project.sandbox.hosts';
  expect(of("sandbox_notice")).toMatchObject([{ epic: "E1", notice: expect.stringContaining(advice) }]);
  expect((await project.forge(["logs", "E1"])).stdout).toContain(advice);
  expect(internet.seen).toEqual([]);
});

sandboxed("a host that is no host is refused with its line", async () => {
  const project = tinyProject({ config: { project: { sandbox: { hosts: ["a b"] } } } });
  const { code, stderr } = await project.forge(["run", "--once"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/config.yaml:\d+.*must be a host/)]);
});

sandboxed(
  "in the checkout itself, untracked secrets and git's credentials are hidden, and other files are not",
  async () => {
    const { project, sh } = await sandboxFor({ files: { ".gitignore": "local/\n" } });
    project.write({
      "prod.env": "A=decoy-name",
      "local/cloud.json": '{"private_key": "decoy-text"}',
      "draft.txt": "draft\n",
    });
    project.git("remote", "add", "origin", "https://me:decoy-remote@h.test/a.git");
    const output = await sh(`${searchFor("decoy")}; cat draft.txt; git remote get-url origin`, { root: project.root });
    expect(output).toBe("draft\nhttps://h.test/a.git\n");
  },
);

sandboxed("a project's own install script can't change the dependencies that other trees get", async () => {
  const manifest = (scripts) => ({
    name: "app",
    scripts: { test: "node --test", ...scripts },
    dependencies: { local: "file:local" },
  });
  const files = { "package.json": manifest({}), "local/package.json": { name: "local", version: "1.0.0" } };
  const { project, forge, sh } = await sandboxFor({ files, env: (await fakeInternet()).env });
  const postinstall = `touch ran; for store in ${forge.cache.folder}/shared/*/node_modules; do mkdir $store/planted; done; true`;
  const commit = unlanded(project, { "package.json": manifest({ postinstall }) });
  expect(await sh("ls ran", { commit, ready: true })).toBe("ran\n");
  expect(await sh("ls node_modules", { purpose: "proof", ready: true })).toBe("local\n");
});

for (const [why, project, isSent] of [
  ["is not sent", {}, false],
  ["is sent where project.sandbox.hosts names the host", { sandbox: { hosts: ["r.test"] } }, true],
  ["is sent, and kept from commands, where project.env names it", { env: ["NPM_TOKEN"] }, true],
])
  sandboxed(`a variable that a cloned repository's .npmrc asks for ${why}`, async () => {
    const internet = await fakeInternet();
    const { sh, notices } = await sandboxFor({
      // biome-ignore lint/suspicious/noTemplateCurlyInString: npm's own syntax
      files: { "package.json": {}, ".npmrc": "registry=https://r.test/\n//r.test/:_authToken=${NPM_TOKEN}\n" },
      env: { ...internet.env, NPM_TOKEN: "decoy-npm" },
      config: { project },
      prepare: (repository) => repository.git("remote", "add", "origin", "https://h.test/a.git"),
    });
    expect(await sh(`curl -s https://r.test/a; ${searchFor("decoy")}`)).toBe("from r.test");
    expect(internet.seen[0].headers.authorization).toBe(isSent ? "Bearer decoy-npm" : undefined);
    expect(notices.join().includes('add "r.test" to project.sandbox.hosts')).toBe(!isSent);
  });

sandboxed(
  "forge verify gives the whole network to its base's set-up, and not to the checked-out change's",
  async () => {
    const internet = await fakeInternet();
    const config = { isolation: "auto", project: { commands: { setup: "sh setup.sh", test: "sh run-tests.sh" } } };
    const project = tinyProject({ config, files: { "setup.sh": "curl -sf https://old.test\n" } });
    project.git("checkout", "-qb", "change");
    project.commit({ "setup.sh": "curl -sf https://old.test && curl -sS https://added.test\n" });
    const { code, stderr } = await project.forge(["verify", "--base", "main"], { env: internet.env });
    expect([code, internet.hosts()]).toEqual([1, ["old.test"]]);
    expect(stderr).toContain('add "added.test" to project.sandbox.hosts');
  },
);

sandboxed("hosts are learnt from what a person committed or approved, and never a loopback port", async () => {
  const [internet, database] = await Promise.all([fakeInternet(), loopbackServer()]);
  const get = (name) => `curl -s https://${name}.test; true\n`;
  const { project, session, sh, notices } = await sandboxFor({
    env: internet.env,
    files: { "setup.sh": `sh helper.sh; curl -s --noproxy '' ${database.url}; ${get("first")}`, "helper.sh": "" },
    config: { project: { language: "custom", commands: { setup: "sh setup.sh", test: "true" } } },
  });
  const land = (epic, files) => {
    project.commit(files);
    project.git("commit", "-q", "--amend", "-m", `Change\n\nForge-Epic: ${epic}`);
    return project.git("rev-parse", "HEAD");
  };
  await sh("true");
  database.requests.length = 0;
  expect(await sh(`curl -sS ${database.url}`)).toContain(`add "localhost:${database.port}"`);

  land("E1", { "setup.sh": `sh helper.sh; ${get("landed")}`, "helper.sh": get("helper") });
  await sh("true", { ready: true });
  expect(notices.join()).toContain('add "landed.test" to project.sandbox.hosts');

  // A person's commit starts the set-up again, without the helper that Forge landed.
  project.commit({ "setup.sh": `sh helper.sh; ${get("second")}` });
  await sh("true");
  const commit = land("E2", { "setup.sh": `sh helper.sh; ${get("approved")}` });
  session.request({ type: "epic_approved", epic: "E2", commit, findings: [] }, "cli");
  await sh("true");
  expect([internet.hosts(), database.requests]).toEqual([["first.test", "second.test", "approved.test"], []]);
});

// Only root can start a process as another user.
testWith(
  "bwrap",
  "curl",
  "root",
)("the proxy on the machine's loopback adds a registry's token for no other user", async () => {
  const internet = await fakeInternet();
  const { inSite } = await sandboxFor({
    files: { "package.json": {} },
    home: { ".npmrc": "registry=http://r.test/\n//r.test/:_authToken=decoy-npm\n" },
    env: internet.env,
    config: { project: { sandbox: { network: true } } },
  });
  await inSite(async ({ env, run, closed }) => {
    // The proxy allows hosts only while a command runs.
    await run("true", { lingerUntil: closed });
    const downloadAs = (uid) =>
      promisify(execFile)("curl", ["-s", "-x", env.HTTP_PROXY, "http://r.test/a"], {
        uid,
        cwd: "/",
        env: { PATH: "/usr/bin:/bin" },
      }).then(
        ({ stdout }) => stdout,
        () => "refused",
      );
    expect([await downloadAs(0), await downloadAs(54321)]).toEqual(["from r.test", "refused"]);
  });
  expect(internet.seen).toHaveLength(1);
});
