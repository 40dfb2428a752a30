export class ForgeBinaryNotFoundError extends Error {
  override readonly name = "ForgeBinaryNotFoundError";
}

/** How the command ended. `stderr` is the end of what it wrote there. */
export interface Exit {
  exitCode: number;
  stderr: string;
}

/** The command ended without giving what was asked of it. */
export class ForgeProcessError extends Error {
  override readonly name = "ForgeProcessError";
  readonly exitCode: number;
  readonly stderr: string;

  constructor(lacking: string, { exitCode, stderr }: Exit) {
    const how = exitCode === 0 ? `without ${lacking}` : `with code ${exitCode}`;
    super(`forge exited ${how}${stderr.trim() ? `: ${stderr.trim()}` : ", and gave no reason."}`);
    this.exitCode = exitCode;
    this.stderr = stderr;
  }
}

export class ForgeOutputParseError extends Error {
  override readonly name = "ForgeOutputParseError";
  readonly line: string;

  constructor(line: string, options?: ErrorOptions) {
    super(
      `forge printed a line that is not its JSON: ${JSON.stringify(line.slice(0, 200))}. ` +
        "Check which command FORGE_PATH names, and that no plugin writes to standard output.",
      options,
    );
    this.line = line;
  }
}

/** Its `cause` is the reason given to `abort()`. */
export class ForgeAbortError extends Error {
  override readonly name = "ForgeAbortError";

  constructor(options?: ErrorOptions) {
    super("Forge was aborted.", options);
  }
}
