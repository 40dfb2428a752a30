/** Thrown when the `forge` command can't be found or started. */
export class ForgeBinaryNotFoundError extends Error {
  override readonly name = "ForgeBinaryNotFoundError";
}

/** How the command ended. `stderr` is the end of what it wrote there. */
export interface Exit {
  exitCode: number;
  stderr: string;
}

/** Thrown when the command exits without a result, as after a crash or with an invalid config. */
export class ForgeProcessError extends Error {
  override readonly name = "ForgeProcessError";
  readonly exitCode: number;
  readonly stderr: string;

  constructor(missing: string, { exitCode, stderr }: Exit) {
    const how = exitCode === 0 ? `without ${missing}` : `with code ${exitCode}`;
    super(`forge exited ${how}${stderr.trim() ? `: ${stderr.trim()}` : ", and gave no reason."}`);
    this.exitCode = exitCode;
    this.stderr = stderr;
  }
}

/** Thrown when the command prints a line that is not one of its JSON messages. `line` holds that line. */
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

/** Thrown when you abort a call. Its `cause` is the reason that you passed to `abort()`. */
export class ForgeAbortError extends Error {
  override readonly name = "ForgeAbortError";

  constructor(options?: ErrorOptions) {
    super("Forge was aborted.", options);
  }
}
