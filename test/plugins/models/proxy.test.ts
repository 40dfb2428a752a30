import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../support/project.ts";
import { doctor, envFor, turn, withModel } from "./harness.ts";
import { chat, claude, serve } from "./servers.ts";

/** A proxy that tunnels every CONNECT to one local port, whatever host it names. */
async function proxyTo(port) {
  const proxy = await serve((request) => chat(request));
  const tunnels = [];
  proxy.server.on("connect", ({ url, headers }, client) => {
    tunnels.push(url);
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:dummy")}`) return client.end("HTTP/1.1 407 Login\r\n\r\n");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const upstream = connect(port, "127.0.0.1").on("error", () => client.destroy());
    client
      .on("error", () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  });
  return { ...proxy, tunnels, address: `me:dummy@127.0.0.1:${proxy.port}` };
}

const NO_PROXIES = { https_proxy: "", http_proxy: "", no_proxy: "", HTTPS_PROXY: "", HTTP_PROXY: "", NO_PROXY: "" };

test("calls go through HTTPS_PROXY, with its login, unless NO_PROXY names the host", async () => {
  const [key, cert] = ["key", "cert"].map((name) => join(tempFolder(), name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "ignore",
  });
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const { port } = await serve(claude(), (handle) => createTlsServer(tls, handle));
  const { address, tunnels } = await proxyTo(port);
  const env = { ...envFor("anthropic/m", `https://127.0.0.1:${port}`), NODE_EXTRA_CA_CERTS: cert, ...NO_PROXIES };
  const check = async (more) => (await doctor({ ...env, ...more })).checks[0];

  expect([await check({ HTTPS_PROXY: address, NO_PROXY: "example.com, 127.0.0.1" }), tunnels]).toMatchObject([
    { ok: true },
    [],
  ]);
  expect([await check({ HTTPS_PROXY: address }), tunnels[0]]).toMatchObject([{ ok: true }, `127.0.0.1:${port}`]);
  const refused = await check({ HTTPS_PROXY: `http://${address.replace("dummy", "wrong")}` });
  expect(refused).toMatchObject({ ok: false, message: expect.stringContaining("Proxy response (407)") });
  expect(refused.message).not.toContain("wrong");
});

test("plain HTTP goes through HTTP_PROXY, but not to this machine", async () => {
  const { address, seen } = await proxyTo(0);
  const env = { ...NO_PROXIES, HTTP_PROXY: address };
  const local = await withModel("Direct", { env });
  expect([(await local.models.reply(turn, local.context)).text, seen]).toEqual(["Direct", []]);
  const { models, context } = await withModel([], { env: { ...env, OPENAI_URL: "http://model.invalid/v1" } });
  await models.reply(turn, context);
  expect(seen).toMatchObject([{ url: "http://model.invalid/v1/chat/completions" }]);
});

test("a proxy's address that can't be read is named, and not shown", async () => {
  const { models, context } = await withModel([], { env: { ...NO_PROXIES, HTTPS_PROXY: "http://me:dummy@" } });
  await expect(models.reply(turn, context)).rejects.toThrow(/^HTTPS_PROXY is not a proxy's address(?!.*dummy)/);
});
