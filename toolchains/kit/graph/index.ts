import type { Role, Toolchain } from "forge-agent";

/** A toolchain's `reach`, from the import graph. */
export const reachBy =
  (_roleOf: (path: string) => Role): NonNullable<Toolchain["reach"]> =>
  async () =>
    undefined;
