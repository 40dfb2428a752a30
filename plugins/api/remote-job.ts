import { readFileSync } from "node:fs";
import { type Attempt, type Repository, type Stop, Unavailable, UsageError } from "forge-agent";
import { type AttemptResult, messageOf, type PluginEvent } from "#kernel";

/** What an engine sends to another machine. The code travels by git, under `refs`. */
export interface RemoteJob {
  attempt: Attempt;
  url: string;
  refs: string;
  /** The project's folder in the repository. */
  home: string;
  /** The commit whose config and plugins hold: one of the target's, which no worker wrote. Default: the attempt's base. */
  config?: string;
}

/** What a remote machine returns: the attempt's events, and its result or the reason that it stopped. */
export type RemoteAnswer = { events: PluginEvent[] } & ({ result: AttemptResult } | { stop: Stop });

/** The name of the Temporal task queue for a toolchain. */
export const taskQueueName = (prefix: string, toolchain: string): string => `${prefix}-${toolchain}`;

/** Removes a password or token from a git URL, so that it can be stored or shown. */
export const withoutLogin = (url: string): string =>
  url.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^([\w+]+:\/\/[^/:]*):[^/]*@/, "$1@");

/** Moves refs to or from the repository that engine and workers share. */
export async function transferRefs(
  repository: Repository,
  way: "push" | "fetch",
  url: string,
  refspecs: readonly string[],
): Promise<void> {
  const flags = way === "push" ? ["--no-verify", "--no-follow-tags"] : ["--no-tags", "--no-write-fetch-head"];
  const { code, stderr } = await repository.tryGit([
    way,
    "--quiet",
    "--force",
    "--no-recurse-submodules",
    ...flags,
    "--",
    url,
    ...refspecs,
  ]);
  if (code !== 0) throw new Unavailable(`git ${way} with ${withoutLogin(url)} failed: ${stderr}`);
}

export interface TemporalServer {
  address: string;
  namespace: string;
  tls: boolean;
}

/** What is used of `@temporalio/worker`. It is an optional peer, so its types may be absent. */
interface WorkerSdk<Connection> {
  Runtime: { install(options: object): unknown };
  DefaultLogger: new (level: "ERROR") => unknown;
  NativeConnection: { connect(options: object): Promise<Connection> };
}

interface TemporalConnection {
  workflowService: { describeNamespace(request: { namespace: string }): Promise<unknown> };
  close(): Promise<void>;
}

/** Connects an engine or a worker. The key and certificates come from the variables that Temporal's own tools read. */
export async function connectTemporal<Connection extends TemporalConnection>(
  sdk: WorkerSdk<Connection>,
  { address, namespace, tls }: TemporalServer,
  env: NodeJS.ProcessEnv,
): Promise<Connection> {
  try {
    const logger = new sdk.DefaultLogger("ERROR");
    sdk.Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: "off" } } });
  } catch {
    // A process has one runtime, and this one's is installed already.
  }
  const apiKey = env.TEMPORAL_API_KEY?.trim() || undefined;
  const certificates = readCertificates(env);
  const options = { address, apiKey, tls: certificates ?? (tls || apiKey !== undefined) };
  const connection = await sdk.NativeConnection.connect(options).catch((error: unknown) => {
    throw new UsageError(
      `Temporal can't be reached at ${address}, ${options.tls ? "with" : "without"} TLS: ${messageOf(error)}. Start it, or correct the address, the TLS settings or TEMPORAL_API_KEY.`,
    );
  });
  await connection.workflowService.describeNamespace({ namespace }).catch(async (error: unknown) => {
    await connection.close();
    throw new UsageError(
      `Temporal at ${address} refuses the namespace "${namespace}" (${messageOf(error)}). Create it, name another, or correct TEMPORAL_API_KEY.`,
    );
  });
  return connection;
}

function readCertificates(env: NodeJS.ProcessEnv): object | undefined {
  const [serverRootCACertificate, crt, key] = ["SERVER_CA_CERT", "CLIENT_CERT", "CLIENT_KEY"].map((what) => {
    const name = `TEMPORAL_TLS_${what}_PATH`;
    try {
      return env[name] ? readFileSync(env[name]) : undefined;
    } catch (error) {
      throw new UsageError(`${name} names no file that can be read (${messageOf(error)}). Correct it.`);
    }
  });
  if (!crt !== !key)
    throw new UsageError("Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.");
  const serverNameOverride = env.TEMPORAL_TLS_SERVER_NAME || undefined;
  const given = { serverRootCACertificate, serverNameOverride, clientCertPair: crt && { crt, key } };
  return Object.values(given).some(Boolean) ? given : undefined;
}

/** Rethrows an import error. If Temporal's optional SDK is missing, the error says how to install it. */
export const explainMissingTemporal = (error: NodeJS.ErrnoException): never => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new UsageError(
    "Temporal's SDK is not installed. Beside Forge, run: npm install @temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity",
  );
};
