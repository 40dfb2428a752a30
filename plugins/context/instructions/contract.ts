declare module "forge-agent" {
  interface Services {
    instructions: Instructions;
  }
}

export interface InstructionRequest {
  /** The files and folders involved, relative to the working folder. Those of the top always hold. */
  paths?: readonly string[];
  /** What the model has been sent so far. Instructions that it holds are left out. */
  told?: string;
  /** A limit below `context_budgets.instructions`, for a small model. */
  characters?: number;
}

/** Resolves to the text to send, under its own heading, or to "" where there is nothing new. */
export type InstructionReader = (request?: InstructionRequest) => Promise<string>;

/** The project's AGENTS.md, CLAUDE.md, rules and skills. The `prompt` hook adds them to every prompt that it renders. */
export interface Instructions {
  /** Reads them where `commit` leaves the target branch, so that no worker's edit counts. Default: the target's tip. */
  atBase(commit?: string): Promise<InstructionReader>;
  /** Reads them from the user's own files. `confine(top, path)` gives a file's real path, or throws for a private one. */
  inFolder(folder: string, confine: (top: string, path: string) => string): Promise<InstructionReader>;
  /** The tree of `commit` with the base's instruction files, for an agent that judges it and may read them itself. */
  restoredIn(commit: string): Promise<string>;
  /** A prompt without the first of `names` that `commit` has, for an agent that loads it itself. One that a worker changed stays. */
  without(prompt: string, names: readonly string[], commit: string): Promise<string>;
}
