import type { JSONSchema7 } from "ai";
import { clip, EpicStopped, Unavailable } from "forge-agent";
import type { ModelRequest, Tool } from "forge-agent/api";
import { z } from "zod";
import { messageOf } from "#kernel";
import { shorten, toWellFormed } from "#shared";

const SUMMARY_CHARACTERS = 160;
/** Room for the lines that a tool puts around output which it has capped itself. */
const FRAME_CHARACTERS = 500;

/** Gives `run` the type of its schema. */
export const tool = <Input>(definition: Tool<Input> & { input: z.ZodType<Input> }): Tool => definition;

/** A one-line summary of a tool call's input. */
export function summaryOf(input: unknown): string {
  const { command, pattern, query, path } = Object(input) as Record<string, unknown>;
  const summary =
    [input, command, pattern, query, path, ...Object.values(input ?? {})].find((value) => typeof value === "string") ??
    JSON.stringify(input ?? {});
  return shorten(summary.replace(/\s+/g, " ").trim(), SUMMARY_CHARACTERS);
}

/** A conversation's tools. Whatever the model got wrong comes back to it as a result that says how to do better. */
export class Toolbox {
  readonly specs: NonNullable<ModelRequest["tools"]>;

  constructor(
    private readonly tools: Tool[],
    private readonly resultCharacters: number,
  ) {
    this.specs = tools.map(({ name, description, input }) => {
      const { $schema: _, ...schema } = isZod(input) ? z.toJSONSchema(input, { io: "input" }) : input;
      return { name, description, schema: schema as JSONSchema7 };
    });
  }

  async call(name: string, input: unknown): Promise<{ content: string; failed: boolean }> {
    try {
      return { content: this.truncate(await this.run(name, input)) || "(no output)", failed: false };
    } catch (error) {
      // The model can't fix these.
      if (error instanceof EpicStopped || error instanceof Unavailable) throw error;
      return { content: this.truncate(`Error: ${messageOf(error)}`), failed: true };
    }
  }

  private async run(name: string, input: unknown): Promise<string> {
    const found = this.tools.find((other) => other.name === name);
    if (!found)
      throw new Error(
        `There is no tool "${name}". You have: ${this.tools.map((one) => one.name).join(", ") || "none"}.`,
      );
    if (typeof input !== "object" || input === null || Array.isArray(input))
      throw new Error("The arguments are not a complete JSON object. Call the tool again.");
    if (!isZod(found.input)) return found.run(input);
    // Some models write null for what they leave out.
    const checked = found.input.safeParse(
      Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)),
    );
    if (!checked.success) throw new Error(`The arguments are wrong.\n${z.prettifyError(checked.error)}`);
    return found.run(checked.data);
  }

  private truncate(text: string): string {
    const fits = text.length <= this.resultCharacters + FRAME_CHARACTERS;
    const shown = fits ? text : `${clip(text, this.resultCharacters)}\n[Cut. Ask for less at a time to see the rest.]`;
    return toWellFormed(shown);
  }
}

const isZod = (input: Tool["input"]): input is z.ZodType => "safeParse" in input;
