import { ForgeCommand } from "./command.js";
import { ForgeProcessError } from "./errors.js";
import type { ForgeConfig, ProcessOptions } from "./options.js";

/** Where an epic stands after `answer`, `tell` or `cancel`. */
export interface EpicReply {
  epic: string;
  state: string;
  /** After `cancel`: the branch that holds its work, if it has any. */
  branch?: string;
}

async function send(name: string, operands: string[], options: ProcessOptions, config: ForgeConfig) {
  const command = new ForgeCommand<EpicReply>({
    args: [name],
    operands,
    options,
    config,
    graceSeconds: 5,
    key: "state",
  });
  let reply: EpicReply | undefined;
  for await (const line of command) reply = line;
  if (!reply) throw new ForgeProcessError("the epic's state", command.exit);
  return reply;
}

/** Answers an epic's question, like `forge answer`. */
export const answer = (
  epic: string,
  text: string,
  options: ProcessOptions = {},
  config: ForgeConfig = {},
): Promise<EpicReply> => send("answer", [epic, text], options, config);

/** Adds a note to an epic's task, like `forge tell`. */
export const tell = (
  epic: string,
  text: string,
  options: ProcessOptions = {},
  config: ForgeConfig = {},
): Promise<EpicReply> => send("tell", [epic, text], options, config);

/** Stops one epic and keeps its work, like `forge cancel`. Its `state` is `done` if it landed first. */
export const cancel = (epic: string, options: ProcessOptions = {}, config: ForgeConfig = {}): Promise<EpicReply> =>
  send("cancel", [epic], options, config);
