// The real package managers, against registries that the test serves. Each refuses a request that lacks its credential.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { fakeInternet, loopbackServer } from "../../support/internet.ts";
import { SLOW, tempFolder, testWith } from "../../support/project.ts";
import { sandboxFor, searchFor, writeFiles } from "./support.ts";

const BASIC = `Basic ${btoa("me:decoy-password")}`;
const json = (value) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });

function archive(kind, files) {
  const [folder, file] = [writeFiles(tempFolder(), files), join(tempFolder(), "archive")];
  const zip = "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z:\n  for f in sys.argv[2:]: z.write(f)";
  const [program, ...args] = kind === "zip" ? ["python3", "-c", zip] : ["tar", "-czf"];
  execFileSync(program, [...args, file, ...Object.keys(files)], { cwd: folder });
  return readFileSync(file);
}

const privateRegistry = (authorization, paths) =>
  fakeInternet((url, { headers }) =>
    url.hostname === "r.test" && headers.authorization !== authorization
      ? { status: 401 }
      : paths[decodeURIComponent(url.pathname)],
  );

function npmPackage(origin) {
  const manifest = {
    name: "private",
    version: "1.0.0",
    scripts: { postinstall: `(${searchFor("decoy[-]")}) > found; true` },
  };
  const tarball = archive("tar", {
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": "console.log('installed')",
  });
  const dist = {
    tarball: `${origin}/private/-/private-1.0.0.tgz`,
    shasum: createHash("sha1").update(tarball).digest("hex"),
  };
  return {
    "/private": json({
      name: "private",
      "dist-tags": { latest: "1.0.0" },
      versions: { "1.0.0": { ...manifest, dist } },
    }),
    "/private/-/private-1.0.0.tgz": tarball,
  };
}
const NODE_APP = {
  scripts: { test: "node --test" },
  name: "app",
  dependencies: { private: "1.0.0" },
  allowScripts: { private: true },
  pnpm: { onlyBuiltDependencies: ["private"] },
  trustedDependencies: ["private"],
};

for (const [installer, lock] of Object.entries({
  npm: {},
  pnpm: { "pnpm-lock.yaml": "" },
  yarn: { "yarn.lock": "" },
  bun: { "bun.lock": "" },
}))
  testWith("bwrap", installer)(
    `${installer} installs from a private registry, and no install script finds the token`,
    async () => {
      const internet = await privateRegistry("Bearer decoy-token", npmPackage("https://r.test"));
      const home = { ".npmrc": "registry=https://r.test/\n//r.test/:_authToken=decoy-token\n" };
      const { sh } = await sandboxFor({ files: { "package.json": NODE_APP, ...lock }, home, env: internet.env });
      expect(await sh(`node -e 'require("private")'; cat node_modules/private/found`, { ready: true })).toBe(
        "installed\n",
      );
    },
  );

testWith("bwrap", "npm")(
  "a private registry on the loopback works too, and a worker can add a dependency from it",
  async () => {
    const paths = {};
    const { url } = await loopbackServer((request, response) => {
      const found = request.headers.authorization === "Bearer decoy-token" ? paths[request.url] : undefined;
      response.writeHead(found ? 200 : 401, found?.headers).end(found?.body ?? found);
    });
    Object.assign(paths, npmPackage(url));
    const home = { ".npmrc": `registry=${url}/\n${url.slice("http:".length)}/:_authToken=decoy-token\n` };
    const { sh } = await sandboxFor({
      files: { "package.json": { name: "app" } },
      home,
      env: (await fakeInternet()).env,
    });
    const output = await sh(`npm install -s private && node -e 'require("private")'; cat package-lock.json`);
    expect(output).toMatch(/^installed\n/);
    expect(output).toContain(`${url}/private/-/private-1.0.0.tgz`);
  },
);

const wheel = (name) =>
  archive("zip", {
    [`${name}.py`]: "print('installed')",
    [`${name}-1.0.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${name}-1.0.dist-info/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${name}-1.0.dist-info/RECORD`]: "",
  });
const page = (link) => ({
  headers: { "content-type": "text/html" },
  body: `<a href="${link}">${link.split("/").at(-1)}</a>`,
});
const PIP =
  '$(python3 -c "import sys; print(sys.executable)") -m pip install -q --retries 0 --root-user-action ignore --target .';

for (const [tool, install, home] of [
  ["python3", PIP, { ".config/pip/pip.conf": "[global]\nindex-url = https://me:decoy-password@r.test/pypi/simple\n" }],
  [
    "uv",
    "uv pip install -q --target .",
    {
      ".config/uv/uv.toml": 'index-url = "https://r.test/pypi/simple"\n',
      ".netrc": "machine r.test login me password decoy-password",
    },
  ],
])
  testWith("bwrap", tool)(`${tool} installs from a private index`, async () => {
    const file = "/pypi/files/private-1.0-py3-none-any.whl";
    const internet = await privateRegistry(BASIC, { "/pypi/simple/private/": page(file), [file]: wheel("private") });
    const { sh } = await sandboxFor({ files: { "setup.py": "" }, home, env: internet.env });
    expect(await sh(`${install} private && python3 private.py; ${searchFor("decoy")}`)).toMatch(/^installed\n$/m);
  });

testWith("bwrap", "python3")("the default index, and the host of its files, are learnt from pip itself", async () => {
  const internet = await fakeInternet(({ pathname }) => {
    const [, folder, name] = pathname.split(/[/-]/);
    return folder === "simple" ? page(`https://files.test/wheels/${name}-1.0-py3-none-any.whl`) : wheel(name);
  });
  const { sh } = await sandboxFor({ files: { "setup.py": "" }, env: { ...internet.env, PIP_INDEX_URL: undefined } });
  expect(await sh("curl -s https://files.test/wheels/a")).toContain("refused a connection to files.test");
  expect(internet.seen).toEqual([]);
  expect(await sh(`${PIP} added && python3 added.py`)).toBe("installed\n");
});

testWith("bwrap", "cargo")("Cargo fetches from a private registry", async () => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const crate = archive("tar", { "private-1.0.0/Cargo.toml": manifest("private"), "private-1.0.0/src/lib.rs": "" });
  const cksum = createHash("sha256").update(crate).digest("hex");
  const internet = await privateRegistry("decoy-token", {
    "/cargo/index/config.json": json({ dl: "https://r.test/cargo/crates", "auth-required": true }),
    "/cargo/index/pr/iv/private": JSON.stringify({ name: "private", vers: "1.0.0", deps: [], features: {}, cksum }),
    "/cargo/crates/private/1.0.0/download": crate,
  });
  const { sh } = await sandboxFor({
    files: {
      "Cargo.toml": `${manifest("app")}[dependencies]\nprivate = { version = "1", registry = "my-own" }\n`,
      "src/lib.rs": "",
    },
    home: {
      ".cargo/config.toml": '[registries.my-own]\nindex = "sparse+https://r.test/cargo/index/"\n',
      ".cargo/credentials.toml": '[registries.my-own]\ntoken = "decoy-token"\n',
    },
    env: { ...internet.env, CARGO_HOME: undefined },
  });
  expect(await sh(`cargo check -q --offline && echo built; ${searchFor("decoy-token")}`, { ready: true })).toBe(
    "built\n",
  );
});

testWith("bwrap", "go")("Go downloads from a private proxy, and offline from the user's own cache", async () => {
  const module = "module r.test/private\n";
  const paths = {
    "r.test/private/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
    "r.test/private/@v/v1.0.0.mod": module,
    "r.test/private/@v/v1.0.0.zip": archive("zip", {
      "r.test/private@v1.0.0/go.mod": module,
      "r.test/private@v1.0.0/a.go": "package private\n",
    }),
  };
  const under = (folder) => Object.fromEntries(Object.entries(paths).map(([path, body]) => [folder + path, body]));
  const files = { "go.mod": "module app\ngo 1.21\nrequire r.test/private v1.0.0\n" };
  const env = {
    ...(await privateRegistry(BASIC, under("/go/"))).env,
    GONOSUMDB: "r.test",
    GOPATH: undefined,
    GOMODCACHE: undefined,
  };
  for (const [GOPROXY, home] of [
    ["https://me:decoy-password@r.test/go", {}],
    ["off", under("go/pkg/mod/cache/download/")],
  ]) {
    const { sh } = await sandboxFor({ files, home, env: { ...env, GOPROXY } });
    expect(await sh(`ls $GOMODCACHE/r.test; ${searchFor("decoy")}`, { ready: true })).toBe("private@v1.0.0\n");
  }
});

const pom = (name, more = "") =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>${name}</artifactId><version>1</version><packaging>pom</packaging>${more}</project>`;
const parent = (name) =>
  `<parent><groupId>g</groupId><artifactId>${name}</artifactId><version>1</version><relativePath/></parent>`;

testWith("bwrap", "mvn")(
  "Maven resolves from a mirror with an encrypted password, and from what the user installed",
  async () => {
    const folder = tempFolder();
    const encrypt = (args) =>
      execSync(`mvn -B -q -Dsettings.security=${folder}/file ${args}`, { encoding: "utf8" }).match(/\{.*\}/)[0];
    const security = `<settingsSecurity><master>${encrypt("--encrypt-master-password decoy-master")}</master></settingsSecurity>`;
    writeFiles(folder, { file: security });
    const internet = await privateRegistry(BASIC, { "/maven/g/remote/1/remote-1.pom": pom("remote") });
    const { sh } = await sandboxFor({
      files: { "pom.xml": pom("app", parent("installed")) },
      home: {
        ".m2/repository/g/installed/1/installed-1.pom": pom("installed", parent("remote")),
        ".m2/settings-security.xml": security,
        ".m2/settings.xml": `<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>https://r.test/maven</url></mirror></mirrors>
        <servers><server><id>own</id><username>me</username><password>${encrypt("--encrypt-password decoy-password")}</password></server></servers></settings>`,
      },
      env: internet.env,
    });
    expect(await sh("mvn -B validate; grep -c password ~/.m2/settings.xml")).toMatch(/BUILD SUCCESS.*0\n$/s);
  },
);

testWith(
  SLOW,
  "bwrap",
  "gradle",
)("Gradle resolves from a private repository", async () => {
  const internet = await privateRegistry(BASIC, {
    "/maven/g/remote/1/remote-1.pom": pom("remote"),
    "/maven/g/remote/1/remote-1.jar": "jar",
  });
  const script = `repositories { maven { url = uri("https://r.test/maven"); credentials { username = findProperty("own.user")
      password = findProperty("own.word") } } }
      configurations { wanted }
      dependencies { wanted "g:remote:1@jar" }
      def files = configurations.wanted
      tasks.register("show") { doLast { println files.singleFile.name } }`;
  const home = { ".gradle/gradle.properties": "own.user=me\nown.word=decoy-password\n" };
  const { sh } = await sandboxFor({
    files: { "build.gradle": script, "settings.gradle": "" },
    home,
    env: internet.env,
  });
  expect(await sh(`gradle --no-daemon -q show; ${searchFor("decoy-password")}`)).toBe("remote-1.jar\n");
});
