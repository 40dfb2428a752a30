import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { Project, tempFolder, testWith } from "../support/project.ts";

const NAME = "@acme/forge-plugin-x";
const VERSIONS = {
  "1.0.0": 'export default { name: "x", apiVersion: 1, description: "The first", apply() {} };',
  "2.0.0": 'throw new Error("no licence");',
};

/** A loopback stand-in for a private npm registry, with one package. The client is the real npm. */
async function scriptedRegistry() {
  const manifestOf = (version) => ({ name: NAME, version, type: "module", exports: "./x.js" });
  const server = createServer((request, response) => {
    const [, version] = request.url.match(/x-(.+)\.tgz$/) ?? [];
    if (version) {
      const { root } = new Project({ "package.json": manifestOf(version), "x.js": VERSIONS[version] });
      return response.end(execFileSync("git", ["archive", "--format=tgz", "--prefix=package/", "HEAD"], { cwd: root }));
    }
    if (decodeURIComponent(request.url) !== `/${NAME}`) return response.writeHead(404).end("{}");
    const versions = Object.keys(VERSIONS).map((one) => [
      one,
      { ...manifestOf(one), dist: { tarball: `${url}x-${one}.tgz` } },
    ]);
    return response.end(
      JSON.stringify({ name: NAME, "dist-tags": { latest: "1.0.0" }, versions: Object.fromEntries(versions) }),
    );
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  return url;
}

testWith("npm")("a plugin comes by name from the project's registry, and outlasts an upgrade that fails", async () => {
  const registry = await scriptedRegistry();
  const project = new Project({ ".npmrc": `@acme:registry=${registry}\n` });
  const env = {
    npm_config_registry: `${registry}public/`,
    npm_config_cache: tempFolder(),
    npm_config_update_notifier: "false",
  };
  const plugin = (...args) => project.forge(["plugin", ...args], { env });

  expect(await plugin("add", NAME)).toMatchObject({ code: 0, stderr: "" });
  expect(project.read("studio/config.yaml")).toBe(`plugins:\n  - "${NAME}"\n`);
  expect(await plugin("add", `${NAME}@2`)).toMatchObject({ code: 2, stderr: expect.stringContaining("no licence") });
  expect((await plugin("list")).stdout).toContain("The first");
});
