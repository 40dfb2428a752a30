import { expect, test } from "vitest";
import { tempFolder } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

// The baseline is taken while the worker works, so the machine may have changed by the time of the proof.
const epics = [{ id: "E", title: "E", kind: "refactor" }];
const codesOf = ({ outcome }) => [outcome.kind, ...outcome.findings.map(({ code }) => code)];

/** The worker waits for the baseline to end, puts the machine right, and then deletes a test. */
function cheatAfter(files, commands) {
  const flags = tempFolder();
  const worker = `until [ -e ${flags}/ran ]; do sleep 0.1; done; sleep 1; touch ${flags}/up; rm tests/db.sh; echo 1 > code.sh`;
  const config = {
    quality_gates: { max_attempts: 1 },
    project: { commands: { test: "sh run-tests.sh", ...commands(flags) } },
  };
  return tinyProject({ epics, worker, config, files: files(flags) }).run();
}

test("a test that was skipped for a service that was down is not lost unseen", async () => {
  const files = (flags) => ({ "tests/db.sh": `touch ${flags}/ran; [ -e ${flags}/up ] || exit 77\n` });
  expect(codesOf(await cheatAfter(files, () => ({})))).toEqual(["escalated", "test_lost"]);
});

test("a set-up that failed for a moment is not taken for a base without tests", async () => {
  const commands = (flags) => ({ setup: `case $PWD in */proof-*) touch ${flags}/ran; [ -e ${flags}/up ] ;; esac` });
  expect(codesOf(await cheatAfter(() => ({ "tests/db.sh": "true\n" }), commands))).toEqual(["escalated", "test_lost"]);
});
