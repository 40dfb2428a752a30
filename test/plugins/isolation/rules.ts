// What every sandbox must enforce. All servers are the tests' own, on the loopback, and all secrets are decoys.
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { snapshotCheckout } from "#shared";
import { fakeInternet, loopbackServer } from "../../support/internet.ts";
import { sandboxFor, searchFor, unlanded } from "./support.ts";

const NODE = { "package.json": { name: "app" } };
/** It has no package manager, so no probe runs. */
const PLAIN = { "plain.project": "" };
const curl = (...urls) => urls.map((url) => `curl -sm 20 ${url} || printf refused; echo`).join("; ");
const lines = (output) => output.split("\n").filter((line) => line && !line.startsWith("forge: "));

/** `config` chooses the isolation. */
export function testSandboxRules(test, { project: inProject = {}, ...base }) {
  const plain = { name: "plain", apiVersion: 1, apply: (forge) => forge.addToolchain(PLAIN_TOOLCHAIN) };
  const PLAIN_TOOLCHAIN = {
    name: "plain",
    detect: async (tree) => (tree.has(Object.keys(PLAIN)[0]) ? ["."] : []),
    roleOf: () => "other",
    commands: async () => ({}),
    setup: async (workspace) =>
      void (workspace.tree.has("setup.sh") && (await workspace.run("sh setup.sh > setup.out"))),
  };
  const open = ({ project = {}, ...options } = {}) => {
    const sandbox = { ...inProject.sandbox, ...project.sandbox };
    return sandboxFor({
      files: PLAIN,
      builtins: [plain],
      ...options,
      config: { ...base, project: { ...project, sandbox } },
    });
  };

  test("no credential of the checkout, the home folder or the variables is in reach, and git still works", async () => {
    const { project, HOME, sh } = await open({
      files: {
        ...NODE,
        "pom.xml": "<project/>",
        "go.mod": "module a\n",
        "Cargo.toml": "",
        "requirements.txt": "",
        "setup.py": "",
        ".gitignore": "ignored*\n",
      },
      home: {
        ".npmrc":
          "fund=false\n# old: decoy-comment\n//r.test/:_authToken=decoy-npm\n@a:registry=https://me:decoy-url@a.test/\n",
        ".yarnrc.yml": "npmAuthToken: decoy-yarn\n",
        ".bunfig.toml": '[install.scopes]\na = { url = "https://a.test", token = "decoy-bun" }\n',
        ".config/pnpm/rc": "//r.test/:_password=decoy-pnpm\n",
        ".config/pip/pip.conf": "[global]\nindex-url = https://me:decoy-pip@p.test/simple\n",
        ".config/uv/uv.toml": '[[index]]\nurl = "https://me:decoy-uv@p.test/simple"\n',
        ".config/go/env": "GOPROXY=https://me:decoy-go@g.test\n",
        ".cargo/config.toml": '[registries.a]\nindex = "sparse+https://c.test/"\ntoken = "decoy-cargo"\n',
        ".m2/settings.xml":
          "<settings><servers><server><id>a</id><password>decoy-maven</password></server></servers></settings>",
        ".gradle/gradle.properties": "anyName=decoy-gradle\norg.gradle.parallel=true\n",
        ".gradle/init.d/a.gradle": "maven { credentials { password 'decoy-init' } }",
        ".gitconfig":
          '[user]\nname = Me\n[include]\npath = more\n[url "https://x:decoy-git@h.test/"]\ninsteadOf = https://h.test/\n',
        more: "[github]\ntoken = decoy-include\n",
        ".netrc": "machine h.test password decoy-netrc\n",
        ".tool/bin/tool": "",
        ".tool/login.yml": "decoy-tool",
      },
      env: {
        GIT_CONFIG_GLOBAL: undefined,
        UV_PUBLISH_TOKEN: "decoy-publish",
        PIP_EXTRA_INDEX_URL: "https://me:decoy-variable@p.test/more",
        MAVEN_OPTS: "-Xmx1g -Drepo.password=decoy-option",
        HTTPS_PROXY: "http://me:decoy-proxy@127.0.0.1:9",
        CXXFLAGS: "-Ddecoy-other-toolchain",
      },
      prepare(project, HOME) {
        vi.stubEnv("PATH", `${process.env.PATH}:${HOME}/.tool/bin`);
        project.write({ "ignored.txt": "decoy-ignored", "notes/untracked.txt": "decoy-untracked" });
        project.git("config", "http.extraheader", "Authorization: decoy-header");
      },
    });
    expect(await sh(searchFor("decoy", HOME, project.root))).toBe("");
    const harmless =
      "git log --format=%s; git config --global user.name; cat ~/.npmrc; grep parallel ~/.gradle/*.properties; echo $MAVEN_OPTS";
    expect(await sh(harmless)).toMatch(
      /^Start\nMe\nfund=false\n@a:registry=https:\/\/a.test\/\norg.gradle.parallel=true\n-Xmx1g /,
    );
  });

  test("git holds the history and the tags, and no stash, snapshot or other branch", async () => {
    const { project, forge, sh } = await open();
    project.git("tag", "-am", "One", "v1");
    // Enough for a shared layer.
    project.commit({ large: randomBytes(1_500_000).toString("hex") });
    const other = unlanded(project, { other: `decoy-branch ${randomBytes(1_500_000).toString("hex")}` });
    project.write({ stashed: "decoy-stash" });
    project.git("stash", "-u");
    project.write({ ".env": "decoy-snapshot" });
    const search = "git cat-file --batch-all-objects --batch | grep -ao 'decoy-[a-z]*'; git describe --abbrev=0";
    const tree = await snapshotCheckout(forge.repository);
    expect(await sh(`${search}; git fsck --no-dangling`, { tree })).toBe("decoy-snapshot\nv1\n");
    expect(await sh(search, { commit: other })).toBe("decoy-branch\nv1\n");
    expect(await sh(`${search}; git fsck; ls "${project.root}/.git/objects" 2>/dev/null`)).toBe("v1\n");
    project.write({ staged: "decoy-staged" });
    project.git("add", "staged");
    // Where Forge is root, a container's user is not.
    chmodSync(project.root, 0o755);
    const inPlace = `git config --global safe.directory '*'; ${search}; git log --all > /dev/null`;
    expect(await sh(inPlace, { root: project.root })).toBe("decoy-staged\nv1\n");
  });

  test("a cache is Forge's own, is kept, and never passes from a worker to a proof", async () => {
    const { HOME, sh } = await open({ files: NODE, home: { ".npm/_cacache/entry": "mine" } });
    await sh(
      `echo worker > ~/.npm/_cacache/entry; echo worker > "${HOME}/.npm/_cacache/entry"; echo worker > ~/.npmrc`,
    );
    const look = "cat ~/.npm/_cacache/entry ~/.npmrc 2>/dev/null";
    expect([await sh(look), await sh(look, { purpose: "proof" })]).toEqual(["worker\n", ""]);
    expect(readFileSync(join(HOME, ".npm/_cacache/entry"), "utf8")).toBe("mine");
  });

  test("only the allowed hosts are reached, by any client, and a refusal names the setting", async () => {
    const large = randomBytes(20_000_000);
    const internet = await fakeInternet((url) => (url.pathname === "/large" ? large : `from ${url.hostname}`));
    const hosts = ["api.test", "*.cdn.test", "odd.test:8443"];
    const { sh, notices } = await open({ env: internet.env, project: { sandbox: { hosts } } });
    const output = await sh(
      `${curl("https://api.test", "http://a.cdn.test", "https://odd.test:8443", "https://odd.test", "https://other.test", "https://api.test.other.test")}
       node -e 'fetch("https://api.test/large").then((r) => r.arrayBuffer()).then((b) => console.log(b.byteLength))'`,
    );
    expect(lines(output)).toEqual([
      "from api.test",
      "from a.cdn.test",
      "from odd.test",
      "refused",
      "refused",
      "refused",
      "20000000",
    ]);
    expect(internet.hosts()).toEqual(["api.test", "a.cdn.test", "odd.test"]);
    for (const text of [output, notices.join()]) expect(text).toContain('add "other.test" to project.sandbox.hosts');
  });

  test("of the machine's loopback, only the project's services are reached", async () => {
    const [listed, inVariable, inCopy, other] = await Promise.all([1, 2, 3, 4].map(() => loopbackServer()));
    const { sh } = await open({
      env: { API_URL: inVariable.url },
      project: { env: ["API_URL"], copy: ["test.conf"], sandbox: { hosts: [`localhost:${listed.port}`] } },
      prepare: (project) => project.write({ "test.conf": `DB_PORT=${inCopy.port}\n` }),
    });
    const output = await sh(`${curl(listed.url, inVariable.url, `localhost:${inCopy.port}`)}; curl -sS ${other.url}`);
    expect(lines(output).slice(0, 3)).toEqual(["served", "served", "served"]);
    expect(other.requests).toEqual([]);
    expect(output).toContain(`add "localhost:${other.port}" to project.sandbox.hosts`);
  });

  test("a service that starts outside the sandbox is reached, and gets nothing that an agent can write", async () => {
    const serve = `require("http").createServer((_, r) => r.end(process.env.HOME)).listen(0, "127.0.0.1", function () { fs.writeFileSync("port", "" + this.address().port) })`;
    const services = { up: `node -e '${serve}' &`, ready: "test -s port", isolated: false };
    const { project, HOME, inSite } = await open({ project: { services } });
    const ask = (site) => site.run(curl(`127.0.0.1:${project.read("port")}`));
    expect((await inSite(ask, { ready: true })).output).toBe(`${HOME}\n`);
  });

  test("the hosts of the base's set-up are allowed, and a change to the set-up adds none", async () => {
    const internet = await fakeInternet();
    const { project, sh } = await open({
      env: internet.env,
      files: { ...PLAIN, "setup.sh": curl("https://tools.test") },
    });
    const commit = unlanded(project, { "setup.sh": curl("https://tools.test", "https://added.test") });
    const output = await sh(`cat setup.out; ${curl("https://tools.test", "https://added.test")}`, {
      commit,
      ready: true,
    });
    expect(lines(output)).toEqual(["from tools.test", "refused", "from tools.test", "refused"]);
    expect(internet.hosts()).toEqual(["tools.test"]);
  });

  test("with network: false, only set-up reaches anything", async () => {
    const internet = await fakeInternet();
    const files = { ...PLAIN, "setup.sh": curl("https://tools.test") };
    const { sh } = await open({ env: internet.env, files, project: { sandbox: { network: false } } });
    expect(lines(await sh(`cat setup.out; ${curl("https://tools.test")}`, { ready: true }))).toEqual([
      "from tools.test",
      "refused",
    ]);
  });

  for (const network of ["allowlist", true])
    test(`a private registry gets its token for downloads alone, and no command sees it (network: ${network})`, async () => {
      const internet = await fakeInternet((url, { headers }) => {
        if (url.pathname === "/npm/moved") return { status: 302, headers: { location: "https://files.test/a" } };
        if (url.pathname === "/npm/echo") return { status: 400, body: headers.authorization };
        return {
          headers: { "set-cookie": "decoy-cookie" },
          body: headers.authorization === "Bearer decoy-npm" ? "yes" : "no",
        };
      });
      const home = { ".npmrc": "registry=https://r.test/npm/\n//r.test/npm/:_authToken=decoy-npm\n" };
      const { sh } = await open({ files: NODE, home, env: internet.env, project: { sandbox: { network } } });
      const refused = [
        "-X PUT https://r.test/npm/a",
        "https://r.test/other",
        "https://r.test/npm/-/npm/v1/tokens",
        "https://r.test/npm/..%2fother",
        "-L https://r.test/npm/moved",
      ];
      expect(lines(await sh(curl("https://r.test/npm/@a%2fb", ...refused)))).toEqual([
        "yes",
        ...refused.map(() => "no"),
      ]);
      expect(
        await sh(`${curl("-i https://r.test/npm/a", "https://r.test/npm/echo")}; ${searchFor("decoy")}`),
      ).not.toContain("decoy");
    });

  test("a command has no open file but its standard streams, and can't write the shared dependencies", async () => {
    const { forge, inSite } = await open();
    forge.journal.blobs.putSync("key", "value");
    const shared = join(forge.cache.folder, "shared");
    const { stdout } = await inSite((site) => site.run(`ls /proc/$$/fd; touch "${shared}/x"`), { ready: true });
    expect([stdout, existsSync(join(shared, "x"))]).toEqual(["0\n1\n2\n", false]);
  });
}
