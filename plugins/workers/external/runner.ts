import { mkdir, realpath, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import {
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
import which from "which";
import { findSecrets } from "#config";
import { anySignal, CappedOutput, makeScratch } from "#kernel";
import { readTextOrEmpty } from "#kit";
import { pickVariables, totalUsage } from "#shared";
import { summaryOf } from "../builtin/toolbox.js";
import { finalClaim, noClaim } from "../claim.js";
import { readCompletion, workerVariables } from "../completion-file.js";
import type { Agent, AgentResult, AgentSession, AgentSetup, Login } from "./agent.js";
import { type AgentHome, createAgentHome } from "./agent-home.js";
import { isLoggedOut, LoginFailed, retryTime, toError } from "./failures.js";
import { WORKER_LOGIN, WORKER_MODEL } from "./settings.js";
import { tokensIn } from "./token-file.js";
import { withLogin } from "./token-renewal.js";

interface Task {
  role: string;
  prompt: string;
  site: Site;
  readOnly: boolean;
  env?: Environment;
  context: TapContext & { epic?: string };
}

interface RunRecord {
  model: string;
  usage: Usage[];
  log: CappedOutput;
}

const resumeNote = (cause: string) =>
  `${cause} interrupted an earlier start on this task. The folder holds what was done until then.`;
const MAX_NEW_LOGINS = 3;
const LOG_LIMIT = 400_000;

/** Runs an external agent, as a worker or as the fallback when no model is configured. */
export class AgentRunner {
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
    if (program && (await this.isolation()) !== "docker" && !this.isOnPath(program.name))
      throw new UsageError(
        `worker_runtime is ${name}, and ${program.name} is not on PATH. Install it (\`${program.install}\`), or choose another worker.`,
      );
  }

  async build(job: Job, context: TapContext): Promise<WorkerReport> {
    const { role, epic, id, from } = job.attempt;
    const loaded = this.agent.loadsInstructions?.(this.forge.env) ?? [];
    const prompt = (await (await this.instructions())?.without(job.attempt.prompt, loaded, from)) ?? job.attempt.prompt;
    const env = workerVariables(job.attempt);
    const record = this.newRecord();
    const task = { role, prompt, site: job, readOnly: false, env, context: { ...context, epic: epic.id } };
    const { text, refused } = await this.runWithRetries(task, record).finally(() =>
      this.forge.journal.blobs.putSync(`log/${epic.id}/${id}`, `${record.log}`),
    );
    const written = await readCompletion(job.root);
    const claim = refused ? (written ?? noClaim("refused", text)) : finalClaim(written, text);
    // A malformed claim is passed on unchanged, for the kernel to refuse.
    return typeof claim === "object" ? { ...claim, model: record.model, usage: totalUsage(record.usage) } : claim;
  }

  /** Answers a role's question in a worktree of its own, which nothing is ever taken from. */
  async ask({ role, prompt, commit }: { role: string; prompt: string; commit?: string }, context: Task["context"]) {
    const request = { purpose: "consult", commit: commit ?? (await this.forge.repository.resolve("HEAD")) };
    const tree = await (await this.instructions())?.restoreInstructions(request.commit);
    const { text, refused } = await this.forge.withSite({ ...request, tree, signal: context.signal }, (site) =>
      this.runWithRetries({ role, prompt, site, readOnly: true, context }, this.newRecord()),
    );
    return refused ? "" : text;
  }

  private async runWithRetries(task: Task, record: RunRecord): Promise<AgentResult> {
    const models = await this.forge.use("models");
    let pauses = 0;
    let newLogins = 0;
    for (;;) {
      await models.admit(task.context);
      const isResumed = pauses + newLogins > 0 && !task.readOnly;
      const prompt = isResumed
        ? `${task.prompt}\n\n${resumeNote(pauses > 0 ? "A usage limit" : "A new login")}`
        : task.prompt;
      const { failure, hasNewLogin, ...ending } = await this.start({ ...task, prompt }, record);
      if (!failure) return ending;
      // Another session renewed the token first, which invalidated this one's.
      if (hasNewLogin && isLoggedOut(failure) && ++newLogins <= MAX_NEW_LOGINS) continue;
      const reset = retryTime(failure, pauses++);
      if (!reset) throw toError(failure, this.agent);
      const reason = `${this.agent.name} has reached its usage limit (${clip(failure.message, 300)})`;
      await models.pauseUntil(reset, reason, task.context);
    }
  }

  /** Runs the agent once, with a new folder for its login and state. */
  private async start(task: Task, record: RunRecord): Promise<AgentResult & { hasNewLogin?: boolean }> {
    const { forge, agent } = this;
    const { site, context } = task;
    const added = forge.setting(WORKER_LOGIN);
    const scratch = await realpath(await makeScratch(forge.cache.folder));
    try {
      const setup: AgentSetup = {
        env: forge.env,
        named: pickVariables(forge.env, added.env),
        checkout: forge.home,
        command: forge.config.worker_command,
        model: forge.setting(WORKER_MODEL),
        primary: (await forge.use("models")).model()?.id,
        folder: join(scratch, "agent"),
        cache: join(site.cache, agent.name),
        shell: join(scratch, "shell", "bash"),
        temp: site.temp,
        isolation: await this.isolation(),
        signal: context.signal,
        readOnly: task.readOnly,
        // Memory holds workers' words, which a role that judges must not see.
        mcp: forge.has("mcp") && !task.readOnly ? await (await forge.use("mcp")).serve(site, context.emit) : undefined,
      };
      await mkdir(setup.folder);
      const own = await agent.login(setup);
      const subscription = added.subscription ?? own.subscription;
      const login = { ...own, env: { ...own.env, ...setup.named }, subscription };
      const files = added.files.map((path) => resolve(forge.home, path.replace(/^~(?=\/)/, homedir())));
      const home = await createAgentHome(login, setup, site, files);
      const ending = await withLogin(home.tokens, forge.cache, context.signal, () =>
        this.runSession(task, { setup, login, home }, record),
      );
      return { ...ending, hasNewLogin: home.tokens.some((file) => file.wasReplaced) };
    } catch (error) {
      if (error instanceof LoginFailed) return { text: "", failure: { message: error.message, status: 401 } };
      throw error;
    } finally {
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private async runSession(
    { role, prompt, site, env, context }: Task,
    { setup, login, home }: { setup: AgentSetup; login: Login; home: AgentHome },
    record: RunRecord,
  ): Promise<AgentResult> {
    const { agent } = this;
    const models = await this.forge.use("models");
    const { subscription } = login;
    const added = this.forge.setting(WORKER_LOGIN);
    const { writable, readable, inner } = home;
    const hosts = [...login.hosts, ...added.hosts, ...(setup.mcp ? [setup.mcp.url] : [])];
    declareSecrets(this.forge, login);
    const overspent = new AbortController();
    const session: AgentSession = {
      ...setup,
      prompt,
      root: site.root,
      inner,
      subscription,
      hasPrice: (model) => models.hasPrice(model),
      budget: subscription ? undefined : models.budgetLeft(context.epic),
      secrets: Object.keys(login.env).filter((name) => !(name in site.env)),
      async run(command, io) {
        const seen = new CappedOutput(LOG_LIMIT);
        const running = site.run(command, {
          input: io.input,
          env: { ...env, ...login.env, SHELL: setup.shell },
          signal: anySignal(context.signal, overspent.signal, io.signal ?? context.signal),
          // The agent must reach its model. Its shell limits its own commands to the project's setting.
          sandbox: { writable, readable, hosts },
          onOutput(text, stream) {
            seen.add(text);
            if (stream === "stdout") io.onStdout(text);
          },
        });
        return running.finally(() => record.log.add(`${seen}`));
      },
      reportToolCall: ({ name, input, ok }) =>
        context.emit({
          type: "tool_call",
          role,
          name,
          summary: summaryOf(input ?? {}),
          ok,
        }),
      recordUsage({ billed, ...spent }) {
        record.model = spent.model ?? record.model;
        const estimate = added.subscription ?? (subscription && !billed);
        const usage = models.record({ ...spent, role, model: record.model, estimate }, context);
        record.usage.push(usage);
        return usage.usd ?? 0;
      },
      reportRateLimit: (limit) => context.emit({ type: "rate_limit", agent: agent.name, ...limit }),
      checkBudget() {
        try {
          models.checkBudget(context.epic);
        } catch (stop) {
          overspent.abort(stop);
        }
      },
    };
    const { text, refused, failure } = await agent.run(session);
    overspent.signal.throwIfAborted();
    return { text, refused, failure };
  }

  private newRecord = (): RunRecord => ({
    model: this.forge.setting(WORKER_MODEL) ?? this.agent.name,
    usage: [],
    log: new CappedOutput(LOG_LIMIT),
  });

  private instructions = async () => (this.forge.has("instructions") ? this.forge.use("instructions") : undefined);

  private isolation = async () => (await this.forge.use(`isolation.${this.forge.config.isolation}`)).name;

  private isOnPath(program: string): boolean {
    return which.sync(program, { path: this.forge.env.PATH ?? "", nothrow: true }) !== null;
  }
}

/** Servers quote the key that they refuse, and the journal must not hold it. */
function declareSecrets(forge: Forge, { env, tokens }: Login): void {
  const stored = Object.keys(tokens).flatMap((file) => [...tokensIn(readTextOrEmpty(file)).values()]);
  for (const { name = "TOKEN", value } of findSecrets(env)) forge.addSecretValue(name, value);
  for (const token of stored) forge.addSecretValue("TOKEN", token);
}
