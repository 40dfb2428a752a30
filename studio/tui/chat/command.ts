import { randomUUID } from "node:crypto";
import { UsageError } from "forge-agent";
import type { Session } from "#internal";
import { messageOf } from "#kernel";
import type { Call } from "../../cli/call.js";
import { run as showStatus } from "../../cli/commands/status.js";
import { colorize, sanitizeLine, sanitizeText } from "../../cli/terminal.js";
import { listTakenIds } from "../../epic-ids.js";
import { loadInk, requireTerminal } from "../load.js";
import { answer } from "./answer.js";
import { build } from "./build.js";
import { ensureFirstCommit, folderWarnings, readFolderState } from "./folder-state.js";
import { formatProposal, type Proposal, proposalFromText, proposalToEpic } from "./proposal.js";

const HELP = `Ask a question, or say what to build. Nothing changes until you agree.
  /plan TEXT    draft an epic without building it
  /build TEXT   draft an epic and build it; with no text, build the last draft
  /status       show each epic's state
  /new          start a new conversation
  /help         show this help
  /quit         exit (or press Ctrl-D)`;

/** A new project's first change adds the manifest, the code and the tests at once, so it needs higher limits. */
const NEW_PROJECT_GATES = { max_lines: 800, max_files: 8 };

export async function run(call: Call): Promise<void> {
  requireTerminal(call, "chat", "forge -p TEXT");
  await new Chat(call, await call.open(), await loadInk()).start();
}

class Chat {
  private id = randomUUID();
  private proposal?: Proposal;
  /** The result of the last proposal, to prepend to the model's next prompt. */
  private statusNote = "";

  constructor(
    private readonly call: Call,
    private session: Session,
    private readonly ink: Awaited<ReturnType<typeof loadInk>>,
  ) {}

  async start(): Promise<void> {
    this.say(`${colorize("bold", "Forge")} in ${sanitizeLine(this.session.project.home)}`);
    this.say(colorize("dim", "Ask a question, or say what to build. /help lists the commands."));
    for (;;) {
      const line = await this.ink.readLine("\n›", this.call.signal);
      if (line === undefined || line === "/quit" || line === "/exit") return;
      await this.handleLine(line).catch((error: unknown) => this.say(colorize("red", sanitizeText(messageOf(error)))));
    }
  }

  private async handleLine(line: string): Promise<void> {
    const [, command, text = ""] = line.match(/^\/([a-z]+)(?:\s+(.*))?$/s) ?? [];
    switch (command) {
      case undefined:
        if (line && (await this.ask(line))) await this.offer();
        return;
      case "plan":
        await this.draft(command, text);
        return this.say(colorize("dim", "/build builds it. Or say what to change."));
      case "build":
        await this.draft(command, text);
        return this.offer();
      case "status":
        if (!(await readFolderState(this.call.cwd)).hasCommit) return this.say("Nothing has been built here yet.");
        return void (await showStatus({ ...this.call, open: async () => this.session }));
      case "new":
        this.id = randomUUID();
        this.proposal = undefined;
        this.statusNote = "";
        return this.say("This is a new conversation.");
      case "help":
        return this.say(HELP);
      default:
        throw new UsageError(`There is no /${command}. /help lists the commands.`);
    }
  }

  /** Shows the model's answer, and says whether it came with a proposal. */
  private async ask(text: string): Promise<boolean> {
    const prompt = this.statusNote + text;
    if (!(await this.hasModel()))
      this.say(colorize("dim", "Chat needs a model. Without one, you can still use /build TEXT."));
    const { text: answerText, proposal } = await this.ink.showStreamingAnswer(this.call.signal, (onText, signal) =>
      answer(this.session, { id: this.id, prompt, signal, onText }),
    );
    this.statusNote = "";
    this.say(sanitizeText(answerText).trim());
    if (proposal) this.show(proposal);
    return proposal !== undefined;
  }

  private async draft(command: string, text: string): Promise<void> {
    if (!text && !this.proposal) throw new UsageError(`Say what to ${command}: /${command} TEXT`);
    if (text && (await this.hasModel()) && (await this.ask(`Propose an epic for this: ${text}`))) return;
    this.show(!text && this.proposal ? this.proposal : proposalFromText(text));
  }

  /** Asks for confirmation, and builds the proposal on a yes. */
  private async offer(): Promise<void> {
    const { call, proposal } = this;
    if (!proposal) return;
    const folder = await readFolderState(call.cwd);
    const gates = folder.isNew && !this.session.project.configFile ? NEW_PROJECT_GATES : undefined;
    const size = gates ? [`As a new project, it may take ${gates.max_lines} lines in ${gates.max_files} files.`] : [];
    for (const note of [...folderWarnings(folder), ...size]) this.say(colorize("yellow", sanitizeLine(note)));
    const reply = (await this.ink.readLine("Build it? [y/N]", call.signal)) ?? "";
    if (!/^y(es)?$/i.test(reply)) {
      this.statusNote = "(The user did not have your proposal built.)\n\n";
      return /^(no?)?$/i.test(reply) ? this.say("Nothing was built. /build offers it again.") : this.handleLine(reply);
    }
    await ensureFirstCommit(folder);
    // A session knows the repository and the config as they were when it opened.
    const session = await this.reopen(gates && { quality_gates: gates });
    const epic = proposalToEpic(proposal, folder.isNew, await listTakenIds(session));
    const status = await this.ink.withScreen(session, call, (signal) => build(session, epic, signal));
    this.proposal = undefined;
    this.statusNote = `(Forge reports that the epic ${epic.id} is ${status?.state}. ${status?.outcome?.message ?? ""})\n\n`;
    if (status && !status.outcome) this.say(`${epic.id} is ${status.state}. Use /status to follow it.`);
  }

  private async reopen(overrides?: object): Promise<Session> {
    const earlier = this.session;
    this.session = await this.call.open({ overrides });
    await earlier.close();
    return this.session;
  }

  private async hasModel(): Promise<boolean> {
    const { forge } = this.session;
    return forge.has("conversations") && (await forge.use("models")).model() !== undefined;
  }

  private show(proposal: Proposal): void {
    this.proposal = proposal;
    this.say(`\n${formatProposal(proposal)}\n`);
  }

  private say(styled: string): void {
    this.call.printStyled(undefined, styled);
  }
}
