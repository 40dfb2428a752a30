import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cacheFolderOf } from "#kernel";
import { tempFolder } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const PAGE = 4096;
const DAMAGE = {
  "cut in half": (bytes) => bytes.subarray(0, bytes.length / 2),
  "cut within its header": (bytes) => bytes.subarray(0, 100),
  emptied: () => "",
  "zeroed after its header": (bytes) => Buffer.from(bytes).fill(0, 2 * PAGE),
  overwritten: (bytes) => Buffer.from(bytes).fill("garbage"),
};

// One epic has landed, and one waits on its branch.
const project = tinyProject({
  worker: `${adds("$FORGE_EPIC")}; [ $FORGE_EPIC = A ] || touch .envrc`,
  epics: ["A", "B"].map((id) => ({ id, title: id })),
  config: { quality_gates: { max_attempts: 1 } },
});
const [state, sound] = [join(project.root, ".forge"), tempFolder()];
const states = ({ json }) => json[0].epics.map(({ state }) => state);
function damage(file, how) {
  const bytes = Buffer.from(how(readFileSync(file)));
  writeFileSync(file, bytes);
  return bytes;
}
function restore() {
  rmSync(state, { recursive: true });
  cpSync(sound, state, { recursive: true });
}
beforeAll(async () => {
  await project.run();
  cpSync(state, sound, { recursive: true });
});

test.each(Object.keys(DAMAGE))("a journal that is %s is set aside, and git gives what has landed", async (name) => {
  restore();
  const bytes = damage(join(state, "journal/data.mdb"), DAMAGE[name]);
  const status = await project.forge(["status", "--json"]);
  expect([status.code, states(status)]).toEqual([0, ["done", "queued"]]);
  expect(status.stderr).toMatch(/journal is damaged.*landed epics: A; .*hasn't landed: forge\/B/s);
  const [aside] = readdirSync(state).filter((entry) => entry.includes("damaged"));
  expect(readFileSync(join(state, aside, "data.mdb")).equals(bytes)).toBe(true);
  const copy = `refs/forge/${aside.replace("journal-", "")}/heads/forge/B`;
  expect(project.git("rev-parse", copy)).toBe(project.git("rev-parse", "forge/B"));
});

test("a journal that was only copied is left as it is", async () => {
  restore();
  const status = await project.forge(["status", "--json"]);
  expect([status.stderr, states(status)]).toEqual(["", ["done", "escalated"]]);
});

test.each(["cut in half", "overwritten"])("a cache that is %s is rebuilt", async (name) => {
  damage(join(cacheFolderOf(join(project.root, ".git")), "tables/data.mdb"), DAMAGE[name]);
  expect(await project.verify(["--base", "HEAD^"])).toMatchObject({ code: 0 });
});
