import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type CommandCall, type Forge, type Services, StepFailed, UsageError } from "forge-agent";
import { Demands, readReceipt, unwaived } from "#kernel";
import { filterArguments, projectFolder } from "#shared";
import { DEPLOY, portOption } from "../settings.js";
import { Deployment } from "./deployment.js";
import { type NginxSite, parseDomain, passwordFilePath, writeSite } from "./nginx.js";

export async function deploy(forge: Forge, call: CommandCall): Promise<number> {
  const requestedPort = portOption(call);
  const site = parseNginxOptions(forge, call);
  const { repository } = forge;
  const commit = await repository.resolve(call.args[0] ?? forge.config.project.target ?? "HEAD");
  const engine = await forge.use("docker");
  const deployment = new Deployment(forge, engine, call.signal);
  return forge.cache.locks.withLock("deploy", call.signal, async () => {
    if (call.options.stop) {
      const removed = await deployment.stop();
      call.print({ removed }, removed > 0 ? "The deployment is removed." : "Nothing is deployed.");
      return 0;
    }
    try {
      const folder = await resolveBuildContext(forge, commit);
      await requireProof(forge, commit, call);
      const image = await build(forge, engine, folder, `forge-deploy-${deployment.id}:${commit.slice(0, 12)}`, call);
      const port = await deployment.replaceWith({ image, commit }, requestedPort).catch(async (error: unknown) => {
        await deployment.dropImage(image);
        throw error;
      });
      forge.emit({ type: "deployed", commit, port });
      await report(call, commit, port, site);
      return 0;
    } catch (error) {
      if (!(error instanceof StepFailed)) throw error;
      call.print(
        { commit, error: error.message },
        `${error.message}\nNothing was deployed: what ran before still runs.`,
      );
      return 1;
    }
  });
}

function parseNginxOptions(forge: Forge, { options, cwd }: CommandCall): NginxSite | undefined {
  if (options.domain === undefined) {
    if (options.site || options.public)
      throw new UsageError("--site and --public are for an nginx site. Add --domain.");
    return undefined;
  }
  const domain = parseDomain(`${options.domain}`);
  const file = options.site ? resolve(cwd, `${options.site}`) : join(forge.stateFolder, "nginx", `${domain}.conf`);
  const site = { domain, file, isPublic: options.public === true };
  // A path that nginx can't take is refused before anything is deployed.
  passwordFilePath(site);
  return site;
}

/** The project's folder in the commit, as git names it. */
async function resolveBuildContext(forge: Forge, commit: string): Promise<string> {
  const { dockerfile } = forge.setting(DEPLOY);
  const folder = projectFolder(forge) === "." ? "" : projectFolder(forge);
  if (await forge.repository.gitOrUndefined(["rev-parse", "--verify", `${commit}:${join(folder, dockerfile)}`]))
    return `${commit}:${folder}`;
  throw new UsageError(
    `Commit ${commit.slice(0, 12)} has no ${dockerfile}. Commit one whose app listens on $PORT, or set deploy.dockerfile.`,
  );
}

/** A commit that Forge landed has a receipt for its very tree. Any other is proven now, against its parent. */
async function requireProof(forge: Forge, commit: string, { signal, write }: CommandCall): Promise<void> {
  const { repository } = forge;
  const short = commit.slice(0, 12);
  const tree = await repository.read.resolveTree(commit);
  let receipt = await readReceipt(repository, commit).catch(() => undefined);
  if (!receipt || receipt.tree !== tree) {
    const base = await repository.read.resolveCommit(`${commit}^`);
    if (!base)
      throw new StepFailed(`${short} has no receipt, and no parent to be proven against. Deploy a later commit.`);
    write(`${short} has no receipt, so it is proven first.\n`);
    receipt = await forge.prove({ base, head: commit, demands: Demands.parse({}), whole: true, signal });
  }
  const { findings, waivers, verdict } = receipt;
  const open = unwaived(findings, waivers).map(({ message }) => `- ${message}`);
  if (open.length > 0 || verdict !== "pass")
    throw new StepFailed([`${short} is not proven: its verdict is ${verdict}.`, ...open].join("\n"));
}

/** From the commit's own files, so that nothing uncommitted gets into the image. */
async function build(forge: Forge, engine: Services["docker"], folder: string, tag: string, call: CommandCall) {
  const temp = await mkdtemp(join(tmpdir(), "forge-deploy-"));
  try {
    const context = join(temp, "context.tar");
    const settings = [...(await filterArguments(forge.repository, "out")), "-c", "tar.umask=022"];
    await forge.repository.git([...settings, "archive", "--format=tar", `--output=${context}`, folder]);
    const { dockerfile } = forge.setting(DEPLOY);
    return await engine.build(context, { t: tag, dockerfile, abortSignal: call.signal, onText: call.write });
  } finally {
    await rm(temp, { recursive: true, force: true });
  }
}

async function report(call: CommandCall, commit: string, port: number, site?: NginxSite): Promise<void> {
  const url = `http://127.0.0.1:${port}/`;
  const written = site && (await writeSite(site, port));
  const lines = [
    `${commit.slice(0, 12)} is healthy at ${url}`,
    written?.differs &&
      `${site?.file} differs from what Forge would write, and was left. It must proxy to port ${port}.`,
    written?.differs === false &&
      `Include ${site?.file} in nginx's config, and reload nginx. Add TLS before you log in.`,
    written?.password && `Its user is forge, and its password, shown only once, is ${written.password}`,
  ];
  call.print({ commit, url, site: site?.file, ...written }, lines.filter(Boolean).join("\n"));
}
