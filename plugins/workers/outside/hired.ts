import { existsSync, realpathSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import {
  anySignal,
  CappedOutput,
  clip,
  type Environment,
  type Forge,
  type Job,
  type Site,
  type TapContext,
  type Usage,
  UsageError,
  type WorkerReport,
} from "forge-agent";
import { readCompletion, workerVariables } from "forge-agent/kit";
import { totalUsage } from "../../models/costs.js";
import { secretsIn, withTexts } from "../../models/redact.js";
import { summaryOf } from "../builtin/toolbox.js";
import { finalClaim } from "../claim.js";
import type { Agent, Conversation, Ending, Setup } from "./agent.js";
import { errorOf, resetOf } from "./failures.js";
import { pick } from "./login.js";
import { moveIn, moveOut } from "./quarters.js";
import { WORKER_LOGIN, WORKER_MODEL } from "./settings.js";

interface Task {
  role: string;
  prompt: string;
  site: Site;
  readOnly: boolean;
  env?: Environment;
  context: TapContext & { epic?: string };
}

interface Account {
  model: string;
  usage: Usage[];
  log: CappedOutput;
}

const RESUMED = "A usage limit interrupted an earlier start on this task. The folder holds what was done until then.";
const LOG_LIMIT = 400_000;

/** An outside agent at work for Forge: as a worker, and as the stand-in for a model. */
export class HiredAgent {
  constructor(
    private readonly forge: Forge,
    private readonly agent: Agent,
  ) {}

  async checkInstalled(): Promise<void> {
    const { program, name } = this.agent;
    if (!program && !this.forge.config.worker_command.trim())
      throw new UsageError(
        `worker_runtime is ${name}, and worker_command is empty. Set it, such as to "opencode acp".`,
      );
    if (program && (await this.isolation()) !== "docker" && !this.programFile())
      throw new UsageError(
        `worker_runtime is ${name}, and ${program.name} is not on PATH. Install it (\`${program.install}\`), or choose another worker.`,
      );
  }

  async build(job: Job, context: TapContext): Promise<WorkerReport> {
    const { role, epic, id, from } = job.attempt;
    const loaded = this.agent.loadsInstructions?.(this.forge.env) ?? [];
    const prompt = (await (await this.instructions())?.without(job.attempt.prompt, loaded, from)) ?? job.attempt.prompt;
    const env = workerVariables(job.attempt);
    const account = this.newAccount();
    const task = { role, prompt, site: job, readOnly: false, env, context: { ...context, epic: epic.id } };
    const text = await this.carryOut(task, account).finally(() =>
      this.forge.journal.blobs.putSync(`log/${epic.id}/${id}`, `${account.log}`),
    );
    const claim = finalClaim(await readCompletion(job.root), text);
    // A malformed claim goes on as it is, for the kernel to refuse.
    return typeof claim === "object" ? { ...claim, model: account.model, usage: totalUsage(account.usage) } : claim;
  }

  /** Answers a role's question in a worktree of its own, which nothing is ever taken from. */
  async ask({ role, prompt, commit }: { role: string; prompt: string; commit?: string }, context: Task["context"]) {
    const request = { purpose: "consult", commit: commit ?? (await this.forge.repository.resolve("HEAD")) };
    const tree = await (await this.instructions())?.restoredIn(request.commit);
    return this.forge.withSite({ ...request, tree, signal: context.signal }, (site) =>
      this.carryOut({ role, prompt, site, readOnly: true, context }, this.newAccount()),
    );
  }

  private async carryOut(task: Task, account: Account): Promise<string> {
    const models = await this.forge.use("models");
    const { name } = this.agent;
    for (let pauses = 0; ; pauses++) {
      await models.admit(task.context);
      const prompt = pauses > 0 && !task.readOnly ? `${task.prompt}\n\n${RESUMED}` : task.prompt;
      const { text, failure } = await this.converse({ ...task, prompt }, account);
      if (!failure) return text;
      const reset = resetOf(failure, pauses);
      if (!reset) throw errorOf(failure, this.agent);
      await models.pauseUntil(
        reset,
        `${name} has reached its usage limit (${clip(failure.message, 300)})`,
        task.context,
      );
    }
  }

  private async converse({ role, prompt, site, readOnly, env, context }: Task, account: Account): Promise<Ending> {
    const { forge, agent } = this;
    const [models, isolation] = await Promise.all([forge.use("models"), this.isolation()]);
    const added = forge.setting(WORKER_LOGIN);
    const mcp = forge.has("mcp") ? await (await forge.use("mcp")).serve(site, context.emit) : undefined;
    const folder = await mkdtemp(join(site.cache, "agent-"));
    const setup: Setup = {
      env: forge.env,
      checkout: forge.home,
      command: forge.config.worker_command,
      model: forge.setting(WORKER_MODEL),
      primary: models.model()?.id,
      folder,
      cache: join(site.cache, agent.name),
      shell: join(folder, "shell", "bash"),
      readOnly,
      mcp,
    };
    const login = agent.login(setup);
    Object.assign(login.env, pick(forge.env, added.env));
    const redact = redactor(login.env);
    const estimate = added.subscription ?? login.subscription;
    const overspent = new AbortController();
    try {
      const files = added.files.map((path) => resolve(forge.home, path.replace(/^~(?=\/)/, homedir())));
      const { writable, inner } = await moveIn(login, setup, site, files, isolation === "os");
      const program = isolation === "os" ? this.programFile() : undefined;
      const readable = [...(login.frozen ?? []), ...(program ? [program] : [])].map((file) => dirname(file));
      const conversation: Conversation = {
        ...setup,
        prompt,
        root: site.root,
        inner,
        secrets: Object.keys(login.env).filter((name) => !(name in site.env)),
        async run(command, io) {
          const seen = new CappedOutput(LOG_LIMIT);
          const running = site.run(command, {
            input: io.input,
            env: { ...env, ...login.env, SHELL: setup.shell },
            signal: anySignal(context.signal, overspent.signal, io.signal ?? context.signal),
            // The agent must reach its model. Its shell holds its commands to the project's setting.
            sandbox: { writable, readable, network: true },
            onOutput(text, stream) {
              seen.add(text);
              if (stream === "stdout") io.onStdout(text);
            },
          });
          return running.finally(() => account.log.add(redact(`${seen}`)));
        },
        called: ({ name, input, ok }) =>
          context.emit({
            type: "tool_call",
            role,
            name,
            summary: summaryOf(JSON.parse(withTexts(input ?? {}, redact))),
            ok,
          }),
        spent(spent) {
          account.model = spent.model ?? account.model;
          account.usage.push(models.record({ ...spent, role, model: account.model, estimate }, context));
        },
        limited: (limit) => context.emit({ type: "rate_limit", agent: agent.name, ...limit }),
        goesOn() {
          try {
            models.checkBudget(context.epic);
          } catch (stop) {
            overspent.abort(stop);
          }
        },
      };
      const { text, failure } = await agent.converse(conversation);
      return { text: redact(text), failure: failure && { ...failure, message: redact(failure.message) } };
    } finally {
      await moveOut(login, setup).finally(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
    }
  }

  private newAccount = (): Account => ({
    model: this.forge.setting(WORKER_MODEL) ?? this.agent.name,
    usage: [],
    log: new CappedOutput(LOG_LIMIT),
  });

  private instructions = async () => (this.forge.has("instructions") ? this.forge.use("instructions") : undefined);

  private isolation = async () => (await this.forge.use(`isolation.${this.forge.config.isolation}`)).name;

  private programFile(): string | undefined {
    const { program } = this.agent;
    const folders = this.forge.env.PATH?.split(delimiter) ?? [];
    const file = program && folders.map((folder) => join(folder, program.name)).find((path) => existsSync(path));
    return file && realpathSync(file);
  }
}

/** Servers quote the key that they refuse, and the journal must not hold it. */
function redactor(env: Environment): (text: string) => string {
  const keys = secretsIn(env);
  return (text) => keys.reduce((held, [name, value]) => held.replaceAll(value, `[${name}]`), text);
}
