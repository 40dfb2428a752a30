// No Mac runs these. They check the profile and the variables that Forge generates, and try the variables on Linux.
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { parseNetstat } from "../../../dist/plugins/isolation/network/listeners.js";
import { macVariables } from "../../../dist/plugins/isolation/os/macos.js";
import { seatbeltArguments } from "../../../dist/plugins/isolation/os/seatbelt.js";
import { tempFolder, testWith } from "../../support/project.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const profileOf = (view) =>
  seatbeltArguments({ rules: [], links: [], replaced: [], closedPorts: [], online: false, ...view })[1].split("\n");
const onMac = (command, env) =>
  spawnSync("sh", ["-c", command], { env: macVariables({ PATH: process.env.PATH, ...env }), encoding: "utf8" });

test("a path never becomes part of the profile", () => {
  const path = '/a") (allow default) ("';
  const view = { rules: [{ path, access: "hide" }], links: [], replaced: [], closedPorts: [] };
  expect(seatbeltArguments(view).slice(2)).toEqual([`-DP0=${path}`]);
  expect(profileOf(view).at(-2)).toBe('(deny file-read-data file-write* (subpath (param "P0")))');
});

test.each([true, false])("signals and system services are denied but for those named (network: %s)", (network) => {
  const profile = profileOf({ online: network });
  expect(profile[1]).toBe("(deny default)");
  const allowing = (operation) => profile.filter((rule) => rule.startsWith("(allow") && rule.includes(operation));
  expect(allowing("signal")).toEqual(["(allow signal process-info* (target same-sandbox))"]);
  for (const rule of allowing("mach-lookup"))
    expect(rule).toMatch(/^\(allow mach-lookup( \(global-name "[\w.]+"\))+\)$/);
  expect(profile.join()).not.toMatch(/allow default|appleevent|lsopen|job-creation|pasteboard|launchservices/);
  expect(profile.includes('(allow network-outbound (remote ip "*:*"))')).toBe(network);
});

test("mktemp is always given a template in TMPDIR, unless it has one", () => {
  const [TMPDIR, other] = [tempFolder("a b"), tempFolder()];
  const made = onMac(`mktemp; mktemp -d; mktemp -dt name; mktemp "${other}/own.XXXXXX"`, { TMPDIR })
    .stdout.trim()
    .split("\n");
  expect(made.map(dirname)).toEqual([TMPDIR, TMPDIR, TMPDIR, other]);
  expect(made[2]).toMatch(/\/name\.\w{10}$/);
});

testWith("java")("every JVM, Gradle's included, takes the site's temp folder", () => {
  const TMPDIR = tempFolder();
  expect(onMac("java -XshowSettings:properties -version", { TMPDIR }).stderr).toContain(`java.io.tmpdir = ${TMPDIR}\n`);
});

test("the user's own servers are closed, and a settings file that holds a credential is hidden", () => {
  const netstat = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED`;
  const closedPorts = parseNetstat(netstat).map(({ port }) => port);
  const profile = profileOf({ closedPorts, replaced: [{ path: "/etc/npmrc", file: "/clean" }] });
  expect(profile.filter((rule) => rule.includes("network-outbound"))).toEqual([
    '(allow network-outbound (remote ip "localhost:*"))',
    '(deny network-outbound (remote ip "localhost:5432"))',
    '(deny network-outbound (remote ip "localhost:3000"))',
  ]);
  expect(profile).toContain('(deny file-read-data file-write* (subpath (param "P0")))');
});

testWith("python3")(
  "under a temp folder as long as a Mac's, Python's multiprocessing has room for its socket",
  async () => {
    const listens = "python3 -c 'from multiprocessing.connection import Listener; print(len(Listener().address))'";
    const project = tinyProject({ worker: `${adds("it")}; ${listens} > length` });
    await project.run([], { env: { TMPDIR: tempFolder("T".repeat(30)) } });
    expect(Number.parseInt(project.read("length"), 10)).toBeLessThan(104);
  },
);
