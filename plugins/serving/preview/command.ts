import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type CommandCall, type Forge, runProcess, type Site, UsageError } from "forge-agent";
import { CappedOutput, readLandedEpics } from "#kernel";
import { projectFolder, snapshotCheckout } from "#shared";
import type { App } from "#syntax";
import { waitUntilHealthy } from "../health.js";
import { PREVIEW, portOption } from "../settings.js";
import { detectApp } from "./detect-app.js";
import { listensOnAllAddresses, startRelay } from "./network.js";
import { programPath } from "./program-path.js";
import { type Address, startProxy } from "./proxy.js";

const EXPOSED_WARNING =
  "The app listens on every address, so other machines can reach it with no password. Make it listen on $HOST.";

export async function preview(forge: Forge, call: CommandCall): Promise<number> {
  const { tunnel } = forge.setting(PREVIEW);
  if (call.options.share && !tunnel?.trim())
    throw new UsageError(
      '--share needs your tunnel command. Set preview.tunnel in studio/config.yaml, such as to "ngrok http $PORT".',
    );
  const port = portOption(call);
  const request = {
    purpose: "preview",
    ready: true,
    signal: call.signal,
    ...(await resolveVersion(forge, call.args[0])),
  };
  return forge
    .withSite(request, (site) => serve(forge, site, call, port))
    .catch((error: unknown) => (call.signal.aborted ? 0 : Promise.reject(error)));
}

async function resolveVersion({ repository }: Forge, epic?: string): Promise<{ commit: string; tree?: string }> {
  if (!epic) return { commit: await repository.resolve("HEAD"), tree: await snapshotCheckout(repository) };
  const commit =
    (await repository.read.resolveCommit(`refs/heads/forge/${epic}`)) ??
    (await readLandedEpics(repository, "HEAD")).get(epic);
  if (!commit) throw new UsageError(`The epic ${epic} has no branch, and has not landed here. See \`forge status\`.`);
  return { commit };
}

async function findApp(folder: string, command?: string): Promise<App> {
  const read = (path: string) => {
    const file = join(folder, path);
    return statSync(file, { throwIfNoEntry: false })?.isFile()
      ? new TextDecoder().decode(readFileSync(file))
      : undefined;
  };
  const app = command ? { name: "preview.command", command } : await detectApp(read);
  if (app) return app;
  throw new UsageError(
    "Forge can't detect how to start the app. Set preview.command in studio/config.yaml to a command that listens on $PORT.",
  );
}

function chooseNetwork(forge: Forge, { sandbox }: Site): Site["sandbox"]["network"] {
  const { network } = forge.setting(PREVIEW);
  if (network !== undefined) return network;
  // With the full network, the services are on the machine's loopback, which a private network can't reach.
  return sandbox.network === true ? Boolean(forge.config.project.services.up) : sandbox.network;
}

async function serve(forge: Forge, site: Site, call: CommandCall, requestedPort?: number): Promise<number> {
  const settings = forge.setting(PREVIEW);
  const cwd = projectFolder(forge, site.root);
  const stack = await findApp(cwd, settings.command);
  const appPort = settings.app_port ?? Number(site.env.PORT);
  const network = chooseNetwork(forge, site);
  const address: Address = network === true ? { host: "localhost", port: appPort } : await startRelay(site, appPort);
  const url = `http://127.0.0.1:${await startProxy(address, { port: requestedPort, closed: site.closed })}/`;

  const log = new CappedOutput(4000);
  let ended: string | undefined;
  const app = site.run(stack.command, {
    cwd,
    env: { HOST: "127.0.0.1", PORT: `${appPort}`, BROWSER: "none", FORGE_STATIC_SERVER: programPath("static") },
    sandbox: { network },
    lingerUntil: site.closed,
    onOutput: (text) => log.add(text),
  });
  const appEnded = app.then(({ exitCode }) => (ended = `it exited with ${exitCode ?? "a signal"}`));
  appEnded.catch((error: Error) => (ended = error.message));
  const failed = (error: string, advice = "") => {
    call.print({ error, command: stack.command, log: `${log}` }, `${error}.${advice}\n${log}`.trim());
    return 1;
  };

  const request = { ...address, path: "/" };
  const failure = await waitUntilHealthy({
    request,
    below: 500,
    seconds: settings.ready_seconds,
    signal: call.signal,
    ended: () => ended,
  });
  if (failure)
    return failed(
      `The app (${stack.command}) did not come up: ${failure}`,
      ` It must listen on $PORT${network ? "" : ", and has no network"}. See preview.command, preview.app_port and preview.network.`,
    );

  const warning = (await listensOnAllAddresses(appPort)) ? EXPOSED_WARNING : undefined;
  const password = call.options.share
    ? forge.env.FORGE_PREVIEW_PASSWORD || randomBytes(15).toString("base64url")
    : undefined;
  const lines = [
    `The ${stack.name} app answers at ${url} until Ctrl-C.`,
    warning,
    password && `Its password is ${password}`,
  ];
  const tunnel = password && share(forge, call, await startProxy(address, { password, closed: site.closed }), site);
  call.print({ url, stack: stack.name, password, warning }, lines.filter(Boolean).join("\n"));
  return failed(await Promise.race([appEnded.then((how) => `The app ended: ${how}`), ...(tunnel ? [tunnel] : [])]));
}

/** The tunnel is the user's own command, and runs with their rights. It gets only the password-protected port. */
async function share(forge: Forge, call: CommandCall, port: number, site: Site): Promise<string> {
  const { exitCode } = await runProcess(forge.setting(PREVIEW).tunnel ?? "", {
    cwd: forge.home,
    env: { ...forge.env, PORT: `${port}` },
    signal: site.closed,
    // The tunnel prints its public address, which must be visible under --json too.
    onOutput: (text) => (call.options.json ? process.stderr.write(text) : call.write(text)),
  });
  return `preview.tunnel exited with ${exitCode ?? "a signal"}`;
}
