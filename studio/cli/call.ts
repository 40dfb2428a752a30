import { resolve } from "node:path";
import { type CommandCall, type PluginCommand, UsageError } from "forge-agent";
import { type OpenOptions, openForge, type Session } from "#internal";
import { Kind } from "#kernel";
import { consentOptions } from "./consent.js";
import { sanitizeText } from "./terminal.js";

/** The context that a built-in command runs with. It extends the one that plugin commands get. */
export interface Call extends CommandCall {
  /** Opens Forge in `cwd`, with the built-in plugins. It is closed when the command ends. */
  open(options?: Partial<OpenOptions>): Promise<Session>;
  /** Like `print`, but keeps colour codes. Pass any untrusted part through `sanitizeText` first. */
  printStyled(data: unknown, styled: string): void;
  /** Prints a line to standard error, so that it stays out of the command's result. */
  log(text: string): void;
}

/** A command's module exports `run`, and is loaded only when called. */
export interface StudioCommand extends Omit<PluginCommand, "run"> {
  load(): Promise<{ run(call: Call): ReturnType<PluginCommand["run"]> }>;
}

export const option = (flags: string, description: string, repeatable = false) => ({ flags, description, repeatable });

export async function openSession(options: Partial<OpenOptions> & { cwd: string }): Promise<Session> {
  const { builtins } = await import("../../plugins/builtins.js");
  const warn = (message: string) => void process.stderr.write(`forge: ${sanitizeText(message)}\n`);
  return openForge({ builtins, warn, ...options });
}

/** Redacts the secrets of every open session. All command output passes through here. */
export const redactFor = <Data>(sessions: readonly Session[], data: Data): Data =>
  sessions.reduce((redacted, { forge }) => forge.redact(redacted), data);

export function createCall(given: Pick<Call, "args" | "options" | "signal" | "cwd">, sessions: Session[]): Call {
  const printStyled = (data: unknown, styled: string) => {
    const line = given.options.json ? JSON.stringify(redactFor(sessions, data)) : redactFor(sessions, styled);
    if (line) process.stdout.write(`${line}\n`);
  };
  return {
    ...given,
    printStyled,
    print: (data, text) => printStyled(data, sanitizeText(text)),
    log: (text) => void process.stderr.write(`${sanitizeText(redactFor(sessions, text))}\n`),
    write: (text) => void (given.options.json || process.stdout.write(sanitizeText(redactFor(sessions, text)))),
    async open(options) {
      const session = await openSession({ cwd: given.cwd, ...consentOptions(given), ...options });
      sessions.push(session);
      return session;
    },
  };
}

export const textOption = ({ options }: CommandCall, name: string): string | undefined =>
  options[name] as string | undefined;
export const listOption = ({ options }: CommandCall, name: string): string[] =>
  (options[name] as string[] | undefined) ?? [];

/** Reads a flag that names a file or a folder, and returns its absolute path. */
export function pathOption(call: CommandCall, name: string): string | undefined {
  const path = textOption(call, name);
  return path === undefined ? undefined : resolve(call.cwd, path);
}

export function countOption(call: CommandCall, name: string): number | undefined {
  const text = textOption(call, name);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  throw new UsageError(`--${flag} takes a whole number, not "${text}".`);
}

export function choiceOption<Choice extends string>(
  call: CommandCall,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = textOption(call, name);
  if (text === undefined || choices.includes(text as Choice)) return text as Choice | undefined;
  throw new UsageError(`--${name} can't be "${text}". Choose from: ${choices.join(", ")}.`);
}

/** Reads `--kind`, `--must-pass` and `--changes-tests`. A missing flag leaves its key undefined. */
export const demandOptions = (call: CommandCall) => ({
  kind: choiceOption(call, "kind", Kind.options),
  must_pass: call.options.mustPass as string[] | undefined,
  changes_tests: call.options.changesTests as string[] | undefined,
});

export const sizeLimitOptions = (call: CommandCall) => ({
  max_lines: countOption(call, "maxLines"),
  max_files: countOption(call, "maxFiles"),
});

/** Returns the flags that override the config, named by their config keys. */
export function configOverrides({ options }: CommandCall): object {
  const given = { isolation: options.isolation, profile: options.profile, worker_runtime: options.worker };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}
