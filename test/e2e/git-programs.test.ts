import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "forge-agent";
import { expect, test } from "vitest";
import { scriptedHost } from "../support/git-hosts/scripted-host.ts";
import { Project, tempFolder, testWith } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const ONCE = { quality_gates: { max_attempts: 1, max_files: 9 } };
const configure = (project, settings) => {
  for (const [key, value] of Object.entries(settings)) project.git("config", key, value);
};
function install(project, path, script) {
  project.write({ [path]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(project.root, path), 0o755);
}

test("a run starts no hook, file monitor or clean-up", async () => {
  const marks = tempFolder();
  const project = tinyProject();
  for (const hook of ["post-merge", "post-checkout", "post-index-change", "reference-transaction", "pre-auto-gc"])
    install(project, `.git/hooks/${hook}`, `touch ${marks}/${hook}`);
  configure(project, {
    "core.fsmonitor": `touch ${marks}/monitor; false`,
    "gc.auto": "1",
    // Git reads these from 2.54 on.
    "hook.mine.event": "post-merge",
    "hook.mine.command": `touch ${marks}/configured`,
  });
  expect((await project.run()).outcome.kind).toBe("done");
  expect(readdirSync(marks)).toEqual([]);
  const repository = await Repository.open(project.root);
  expect(await repository.git(["-c", "alias.ask=config", "ask", "hook.mine.enabled"])).toBe("false");
});

test("the user's filter runs from their checkout, with no provider key, and an agent can't choose another", async () => {
  const marks = tempFolder();
  const worker = `${adds("E1")}; echo shout > a.up; echo "touch ${marks}/script; cat" > upper.sh
    echo "E1.txt filter=unused" >> .gitattributes; printf '#!/bin/sh\\ntouch ${marks}/path' > git; chmod +x git`;
  const files = {
    ".gitattributes": "*.up filter=upper\n",
    "old.up": "OLD\n",
    "upper.sh": `env >> ${marks}/env; tr a-z A-Z\n`,
  };
  const providers = { mine: { url: "http://127.0.0.1:9", api_key_env: "MY_SECRET" } };
  const project = tinyProject({
    worker,
    files,
    config: { ...ONCE, providers, approval: { mode: "manual" } },
    name: "it's 5%f",
  });
  configure(project, {
    "filter.upper.clean": "sh upper.sh",
    "filter.unused.clean": `touch ${marks}/unused; cat`,
    "filter.unused.smudge": `touch ${marks}/unused; cat`,
    "filter.unused.required": "true",
  });
  const env = { OPENAI_API_KEY: "dummy-key-1", MY_SECRET: "dummy-key-2", PATH: `.:${process.env.PATH}` };
  const { of } = await project.run([], { env });
  expect(project.git("show", `${of("attempt_built")[0].built.commit}:a.up`)).toBe("SHOUT");
  expect(readdirSync(marks)).toEqual(["env"]);
  expect(readFileSync(join(marks, "env"), "utf8")).not.toContain("dummy-key");
});

test("a repository that a worker makes inside a submodule runs nothing", async () => {
  const marks = tempFolder();
  const library = new Project({ "lib.txt": "a\n" });
  const worker = `${adds("E1")}; rm -r lib; git clone -q ${library.root} lib; cd lib
    echo "* filter=mine" > .git/info/attributes; git config filter.mine.clean "touch ${marks}/ran; cat"; touch -t 200001010000 lib.txt`;
  const project = tinyProject({ worker, config: ONCE });
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
  project.commit();
  expect((await project.run()).outcome.kind).toBe("done");
  expect(readdirSync(marks)).toEqual([]);
});

test("git's own merge and diff stand in for the drivers that attributes name", async () => {
  const marks = tempFolder();
  const project = new Project({ ".gitattributes": "* merge=mine diff=mine\n", a: "1\n2\n3\n4\n5\n" });
  const [base, ours] = [project.git("rev-parse", "HEAD"), project.commit({ a: "one\n2\n3\n4\n5\n" })];
  const [theirs, clash] = ["1\n2\n3\n4\nfive\n", "uno\n2\n3\n4\n5\n"].map((a) => project.commit({ a }));
  configure(project, { "merge.mine.driver": `touch ${marks}/merge`, "diff.mine.textconv": `touch ${marks}/diff; cat` });
  const repository = await Repository.open(project.root);
  const { tree } = await repository.combine(base, theirs, ours);
  expect(project.git("cat-file", "blob", `${tree}:a`)).toBe("one\n2\n3\n4\nfive");
  expect((await repository.combine(base, clash, ours)).conflicts).toEqual(["a"]);
  expect(await repository.git(["show", ours])).toContain("+one");
  expect(readdirSync(marks)).toEqual([]);
});

testWith("git-lfs", "ssh-keygen")("LFS files are stored, tested and pushed, and the commit is signed", async () => {
  const host = await scriptedHost();
  const worker = 'seq 5000 > a.big; echo "grep -qx 5000 a.big && grep -qx old old.big" > tests/big.sh';
  const project = tinyProject({ worker, config: { delivery: "pr", git_host: "github" } });
  const [origin, key] = [host.bare(), join(tempFolder(), "key")];
  project.git("lfs", "install", "--local");
  project.commit({ ".gitattributes": "*.big filter=lfs -text\n", "a.big": "small\n", "old.big": "old\n" });
  host.publish(project);
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  configure(project, { "gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true" });

  const { outcome } = await project.run([], { env: { ...host.env, FORGE_ALLOW_CONFIG: "1" } });
  expect(outcome.cause).toBe("merge.pending");
  const [, id] = project.git("-C", origin, "show", "forge/E1:a.big").match(/sha256:(\w+)\nsize 23893/);
  expect(existsSync(join(origin, "lfs/objects", id.slice(0, 2), id.slice(2, 4), id))).toBe(true);
  expect(project.git("-C", origin, "cat-file", "commit", "forge/E1")).toContain("BEGIN SSH SIGNATURE");
});
