/** The `instructions` service. The `prompt` hook already adds the instructions to every prompt that it renders. */
export interface Instructions {
  /** Reads them at the merge base of `commit` and the target branch, so that no worker's edit counts. Default: the target's tip. */
  atBase(commit?: string): Promise<InstructionReader>;
  /** Reads them from the user's own files. `confine(top, path)` returns a file's real path, or throws for a private one. */
  inFolder(folder: string, confine: (top: string, path: string) => string): Promise<InstructionReader>;
  /** Resolves to the tree of `commit` with the base's instruction files restored, for an agent that reviews it. */
  restoreInstructions(commit: string): Promise<string>;
  /** Removes from a prompt the first of `names` that `commit` has, for an agent that loads that file itself. A file that a worker changed stays. */
  without(prompt: string, names: readonly string[], commit: string): Promise<string>;
}

/** Resolves to the instructions to send, under their own heading, or to "" if there is nothing new. */
export type InstructionReader = (request?: InstructionRequest) => Promise<string>;

/** Selects the instructions that an `InstructionReader` returns. */
export interface InstructionRequest {
  /** The files and folders involved, relative to the working folder. Top-level instructions always apply. */
  paths?: readonly string[];
  /** What the model has been sent so far. Instructions that it contains are left out. */
  alreadySent?: string;
  /** A limit below `context_budgets.instructions`, for a small model. */
  characters?: number;
}
