import {
  type CommandCall,
  Kind,
  type OpenOptions,
  openForge,
  type PluginCommand,
  type Session,
  UsageError,
} from "forge-agent";
import { consentOptions } from "./consent.js";
import { asText } from "./terminal.js";

/** What a command of the studio gets: a plugin command's call, and the way to open Forge. */
export interface Call extends CommandCall {
  /** Opens Forge in `cwd`, with the built-in plugins. It is closed when the command ends. */
  open(options?: Partial<OpenOptions>): Promise<Session>;
  /** As `print`, for text that is styled, and whose parts have been through `asText`. */
  show(data: unknown, styled: string): void;
  /** A line for the person that is no part of the result. It goes to standard error. */
  tell(text: string): void;
}

/** A command's module exports `run`, and is loaded only when called. */
export interface StudioCommand extends Omit<PluginCommand, "run"> {
  load(): Promise<{ run(call: Call): ReturnType<PluginCommand["run"]> }>;
}

export const option = (flags: string, description: string, repeatable = false) => ({ flags, description, repeatable });

export async function openSession(options: Partial<OpenOptions> & { cwd: string }): Promise<Session> {
  const { builtins } = await import("../../plugins/builtins.js");
  const warn = (message: string) => void process.stderr.write(`forge: ${asText(message)}\n`);
  return openForge({ builtins, warn, ...options });
}

/** Whatever a command prints passes through here. */
export const redactFor = <Data>(sessions: readonly Session[], data: Data): Data =>
  sessions.reduce((held, { forge }) => forge.redact(held), data);

export function callOf(given: Pick<Call, "args" | "options" | "signal" | "cwd">, sessions: Session[]): Call {
  const show = (data: unknown, styled: string) => {
    const line = given.options.json ? JSON.stringify(redactFor(sessions, data)) : redactFor(sessions, styled);
    if (line) process.stdout.write(`${line}\n`);
  };
  return {
    ...given,
    show,
    print: (data, text) => show(data, asText(text)),
    tell: (text) => void process.stderr.write(`${asText(redactFor(sessions, text))}\n`),
    write: (text) => void (given.options.json || process.stdout.write(asText(redactFor(sessions, text)))),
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

export function countOption(call: CommandCall, name: string): number | undefined {
  const text = textOption(call, name);
  if (text === undefined || /^\d+$/.test(text)) return text === undefined ? undefined : Number(text);
  throw new UsageError(
    `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)} takes a whole number, not "${text}".`,
  );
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

/** What the flags demand of a change. A flag that wasn't given leaves its key undefined. */
export const demandsOf = (call: CommandCall) => ({
  kind: choiceOption(call, "kind", Kind.options),
  must_pass: call.options.mustPass as string[] | undefined,
  changes_tests: call.options.changesTests as string[] | undefined,
});

export const sizeLimitsOf = (call: CommandCall) => ({
  max_lines: countOption(call, "maxLines"),
  max_files: countOption(call, "maxFiles"),
});

/** The flags that win over the config, under its keys. */
export function overridesOf({ options }: CommandCall): object {
  const given = { isolation: options.isolation, profile: options.profile, worker_runtime: options.worker };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}
