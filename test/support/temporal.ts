import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort } from "#shared";
import { startForge, tempFolder, until } from "./project.ts";
import { tinyProject } from "./tiny.ts";

/** A real Temporal server on loopback, and projects and worker machines that use it. All end with the test. */
export async function startTemporal({ durable = false } = {}) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const store = durable ? ["--db-filename", join(tempFolder(), "temporal.db")] : [];
  const remotes = await serveGit();
  const ask = (...args) =>
    execFileSync("temporal", [...args, "--address", address, "-o", "json"], { encoding: "utf8" });
  const held = {};
  const temporal = {
    address,
    async start() {
      const args = ["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", `${port}`, ...store];
      held.server = spawn("temporal", args, { stdio: ["ignore", "pipe", "ignore"] });
      let said = "";
      held.server.stdout.on("data", (text) => {
        said += text;
      });
      await until(() => said.includes(`:${port}`), "Temporal");
    },
    stop: () => held.server.kill("SIGKILL") && once(held.server, "exit"),
    project({ config, temporal: settings, ...options } = {}) {
      const executor = { temporal: { address, heartbeat_seconds: 8, ...settings } };
      const project = tinyProject({ ...options, config: { ...config, executor } });
      project.git("remote", "add", "origin", remotes.create());
      return project;
    },
    async machine({ args = ["--temporal", address, "--toolchains", "custom"], env } = {}) {
      const started = startForge(["worker", ...args], {
        cwd: tempFolder(),
        env: { XDG_CACHE_HOME: tempFolder(), ...env },
      });
      onTestFinished(() => void started.child.kill("SIGKILL"));
      await until(
        () => started.seen.stdout.includes("Waiting for attempts") || started.child.exitCode !== null,
        "a worker",
      );
      return started;
    },
    workflows: () => JSON.parse(ask("workflow", "list")),
    /** Every workflow's history as text, with its payloads decoded. */
    histories: () =>
      temporal
        .workflows()
        .map(({ execution }) => ask("workflow", "show", "--workflow-id", execution.workflowId))
        .map((text) =>
          JSON.parse(text, (key, value) => (key === "data" ? Buffer.from(value, "base64").toString() : value)),
        )
        .map((history) => JSON.stringify(history))
        .join("\n"),
  };
  onTestFinished(temporal.stop);
  await temporal.start();
  return temporal;
}

/** Bare repositories behind `git daemon`, so that machines share a URL and no folder. */
async function serveGit() {
  const [folder, port] = [tempFolder(), await freePort()];
  const serving = [
    `--base-path=${folder}`,
    "--export-all",
    "--enable=receive-pack",
    "--listen=127.0.0.1",
    `--port=${port}`,
  ];
  const daemon = spawn("git", ["daemon", "--verbose", ...serving], {
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  onTestFinished(() => void process.kill(-daemon.pid, "SIGKILL"));
  await once(daemon.stderr, "data");
  let made = 0;
  return {
    create() {
      execFileSync("git", ["init", "-q", "--bare", join(folder, `${++made}.git`)]);
      return `git://127.0.0.1:${port}/${made}.git`;
    },
  };
}

/** Stands before a server as a hosted one does: TLS under a certificate of its own, and an API key or a client certificate. */
export async function tlsFront(address, apiKey) {
  const folder = tempFolder();
  const openssl = (...args) => execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
  const issue = (name, ...more) =>
    openssl(
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      `${name}.key`,
      "-out",
      `${name}.pem`,
      "-subj",
      `/CN=${name}`,
      ...more,
    );
  issue("ca");
  const signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  for (const name of ["server", "client"]) issue(name, ...signed, "-addext", "subjectAltName=IP:127.0.0.1");
  const file = (name) => join(folder, name);
  const [ca, cert, key] = ["ca.pem", "server.pem", "server.key"].map((name) => readFileSync(file(name)));
  const behind = connect(`http://${address}`).on("error", () => {});
  const server = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: false });
  server.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== `Bearer ${apiKey}` && !stream.session.socket.authorized) {
      const refusal = { "content-type": "application/grpc", "grpc-status": "16", "grpc-message": "Wrong key" };
      return stream.respond(refusal, { endStream: true });
    }
    const forwarded = behind.request({ ...headers, ":scheme": "http" }).on("error", () => stream.close());
    let trailers = {};
    forwarded.on("trailers", (given) => {
      trailers = given;
    });
    forwarded.on("response", (given) => {
      if (stream.destroyed) return;
      const isWhole = "grpc-status" in given;
      stream.respond(given, isWhole ? { endStream: true } : { waitForTrailers: true });
      if (!isWhole) forwarded.pipe(stream).on("wantTrailers", () => stream.sendTrailers(trailers));
    });
    stream.on("close", () => forwarded.close()).pipe(forwarded);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  onTestFinished(() => void [server.close(), behind.destroy()]);
  return { address: `127.0.0.1:${server.address().port}`, file };
}
