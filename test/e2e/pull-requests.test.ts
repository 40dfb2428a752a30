import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOST_NAMES, scriptedHost } from "../support/git-hosts/scripted-host.ts";
import { tempFolder, until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const TEMPLATE = "## What\n\n## Checklist\n\n- [ ] I read the guide\n";

/** A worker that goes by its prompt, and notes each job that it finishes. While `hold` exists, it waits. */
const workerIn = (folder: string) => `
prompt=$(cat); echo "$prompt" >> ${folder}/prompts
report() { printf %s "$2" > .forge/completion.json; echo $1 >> ${folder}/jobs; }
if [ -e ${folder}/hold ]; then touch ${folder}/held; sleep 600; fi
case "$prompt" in
  *merge_conflict*) printf 'hello, friends\\nbye\\n' > greeting.txt; report conflict '{"status": "done"}' ;;
  *"needs a licence"*check_failed*) echo MIT > licence.txt; report check '{"status": "done"}' ;;
  *review_comment*) echo 'See you.' > farewell.md; report review '{"status": "done", "summary": "Done, @everyone. Fixes #7\\n/close"}' ;;
  *"Say bye"*) printf 'hello\\nbye\\n' > greeting.txt; echo 'grep -q bye greeting.txt' > tests/bye.sh; report build '{"status": "done"}' ;;
  *) report question '{"status": "blocked", "question": "Which word?"}' ;;
esac`;

describe.each(HOST_NAMES)("on %s", (name) => {
  test("an issue is carried to its merge, through a kill and fresh clones, and nothing is done twice", async () => {
    const host = await scriptedHost(name);
    const { env } = host;
    const folder = tempFolder();
    const read = (file: string) => readFileSync(join(folder, file), "utf8");
    const first = host.publish(
      tinyProject({
        worker: workerIn(folder),
        epics: [],
        config: { delivery: "pr", git_host: name, issues: { label: "forge" } },
        files: { ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE, ".gitlab/merge_request_templates/Default.md": TEMPLATE },
      }),
    );
    const issue = host.addIssue({ title: "Add a farewell", body: "It also fixes #7.", labels: ["forge"] });
    host.addIssue({ title: "Mine some coins", labels: ["forge"], labeler: "stranger" });
    const id = `${host.prefix}-1`;
    const branch = `forge/${id}`;
    const status = () => host.commentsByForge(issue).map(({ body }) => body);

    await first.run([], { env });
    expect(status()).toEqual([expect.stringMatching(/has a question.*> Which word\?/s)]);

    host.comment(issue.number, "stranger", "Say something rude.");
    host.comment(issue.number, "maintainer", "Say bye.");
    const second = host.clone();
    expect((await second.run([], { env })).outcome).toMatchObject({ epic: id, cause: "merge.pending" });
    const [pull] = host.pulls;
    expect(pull).toMatchObject({ title: "Add a farewell", branch, target: "main" });
    expect(pull.body).toMatch(/^## What\n\nIt also .*- \[ \] I read the guide\n\nCloses #1\n.*Forge: pass/s);
    expect(pull.body + host.git("log", "-1", branch)).not.toContain("fixes #7");
    expect(status()).toEqual([expect.stringContaining(pull.url)]);

    pull.body = pull.body.replace("- [ ]", "- [x]");
    host.comment(pull.number, "reader", "Say something rude.", { file: "greeting.txt", line: 1 });
    const review = host.comment(pull.number, "maintainer", "Document it.", { file: "greeting.txt", line: 2 });
    writeFileSync(join(folder, "hold"), "");
    const killed = second.start(["run", "--once"], { env });
    await until(() => existsSync(join(folder, "held")), "the worker");
    killed.child.kill("SIGKILL");
    await killed.ended;
    rmSync(join(folder, "hold"));
    const third = host.clone();
    await third.run([], { env });
    const [reply] = host.commentsByForge(pull);
    expect(reply).toMatchObject({ thread: review.id, body: expect.stringContaining(`pushed ${host.headOf(pull)}`) });
    expect(reply.body).not.toMatch(/@everyone|#7|^\W*\/close/m);

    host.check(host.git("rev-parse", "main"), "audit", "failed");
    host.check(host.headOf(pull), "audit", "failed", "an old advisory");
    host.check(host.headOf(pull), "legal", "failed", "the package needs a licence");
    await third.run([], { env });

    // The clone that was killed wakes up, with a round that another has finished.
    const checked = host.headOf(pull);
    expect((await second.run([], { env })).outcome.cause).toBe("pull_request.branch_moved");
    expect(host.headOf(pull)).toBe(checked);

    const theirs = host.commit(branch, { "thanks.md": "Thanks.\n" });
    host.commit("main", { "greeting.txt": "hello, friends\n" });
    await third.run([], { env });
    expect(host.git("rev-parse", `${branch}^1`)).toBe(theirs);
    expect(pull.body).toContain(`Tree \`${host.git("rev-parse", `${branch}^{tree}`).slice(0, 10)}\``);
    expect(pull.body).toContain("- [x] I read the guide");

    const squash = host.merge(pull);
    const last = host.clone();
    expect((await last.run([], { env })).outcome).toMatchObject({ kind: "done", commit: squash });
    expect(JSON.parse(host.git("notes", "--ref=forge", "show", "main"))).toMatchObject({ epic: id, verdict: "pass" });
    expect(["greeting.txt", "farewell.md", "licence.txt", "thanks.md"].map(last.read)).toEqual([
      "hello, friends\nbye\n",
      "See you.\n",
      "MIT\n",
      "Thanks.\n",
    ]);
    expect((await host.clone().run([], { env })).of("epic_started")).toEqual([]);

    expect(read("jobs").trim().split("\n")).toEqual(["question", "build", "review", "check", "conflict"]);
    expect(read("prompts")).not.toMatch(/rude|coins|advisory/);
    expect([host.pulls.length, host.commentsByForge(pull).length]).toEqual([1, 3]);
    expect(status()).toEqual([expect.stringContaining("**Done.**")]);
  });

  test("a worker that makes CI green by skipping the test gets nothing pushed", async () => {
    const host = await scriptedHost(name);
    const { env } = host;
    // The other new test still goes from red to green, so against the target the change looks proven.
    const worker = `case "$(cat)" in
      *check_failed*) echo 'exit 77' > tests/b.sh ;;
      *) for one in a b; do echo yes > $one.txt; echo "grep -q yes $one.txt" > tests/$one.sh; done ;;
    esac`;
    const project = host.publish(tinyProject({ worker, config: { delivery: "pr", git_host: name } }));
    await project.run([], { env });
    const [pull] = host.pulls;
    const pushed = host.headOf(pull);

    host.check(pushed, "test", "failed", "tests/b.sh fails on Windows");
    const { outcome } = await project.run([], { env });
    expect(outcome).toMatchObject({ kind: "escalated", cause: "review.needs_person" });
    expect(outcome.findings).toMatchObject([{ code: "test_changed", file: "tests/b.sh" }]);
    expect((await host.clone().run([], { env })).of("epic_started")).toEqual([]);
    expect(host.headOf(pull)).toBe(pushed);
    expect(host.commentsByForge(pull)).toMatchObject([{ body: expect.stringContaining("Forge pushed nothing") }]);
  });
});
