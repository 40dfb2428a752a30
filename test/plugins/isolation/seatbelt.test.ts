// No Mac runs these. They check the profile and the variables that Forge generates, and try the variables on Linux.
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { runProcess } from "forge-agent";
import { expect, test } from "vitest";
import { parseNetstat } from "../../../dist/plugins/isolation/network/listeners.js";
import { macVariables } from "../../../dist/plugins/isolation/os/macos.js";
import { seatbeltArguments } from "../../../dist/plugins/isolation/os/seatbelt.js";
import { Sandboxed } from "../../../dist/plugins/isolation/sandboxed.js";
import { fakeInternet, loopbackServer } from "../../support/internet.ts";
import { tempFolder, testWith } from "../../support/project.ts";
import { adds, tinyProject } from "../../support/tiny.ts";
import { sandboxFor } from "./support.ts";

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

/** All that Forge does under Seatbelt, less Seatbelt itself: a backend with no private network, which confines nothing. */
const sharedLoopback = (confinements) => ({
  name: "shared-loopback",
  apiVersion: 1,
  apply(forge) {
    const run = (command, options, confinement) => {
      confinements.push({
        ...confinement,
        proxy: Number(new URL(options.env.HTTPS_PROXY).port),
        isBase: options.env.FORGE_LEARNING_HOSTS,
      });
      return runProcess(command, options);
    };
    forge.provide("isolation.shared", () =>
      Sandboxed.open(forge, { name: "shared", homeToolPaths: [], run }, () => {}),
    );
  },
});

testWith("curl")(
  "with no private network, a proxy holds the allowlist, and the base's open one is closed to others",
  async () => {
    const [internet, database, mine] = await Promise.all([fakeInternet(), loopbackServer(), loopbackServer()]);
    const confinements = [];
    const { sh } = await sandboxFor({
      home: { ".gitconfig": "[include]\npath = unreadable\n", "unreadable/file": "" },
      env: internet.env,
      builtins: [sharedLoopback(confinements)],
      config: {
        isolation: "shared",
        project: {
          commands: { setup: "curl -s https://tools.test", test: "true" },
          sandbox: { hosts: ["api.test", `localhost:${database.port}`] },
        },
      },
    });
    // An include that can't be read would stop git, if the sandbox's home were the user's.
    const output = await sh(
      "git config --list > /dev/null && curl -s https://api.test https://tools.test http://127.0.0.2:1",
    );
    expect(output).toMatch(/^from api.testfrom tools.testThe sandbox refused a connection to 127.0.0.2:1/);
    const [base, own] = [confinements.find(({ isBase }) => isBase), confinements.at(-1)];
    expect(own.closedPorts).toEqual(expect.arrayContaining([base.proxy, mine.port]));
    for (const port of [own.proxy, database.port]) expect(own.closedPorts).not.toContain(port);
  },
);
