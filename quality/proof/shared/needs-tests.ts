import type { Kind } from "#kernel";

/** A feature or a fix changes behaviour, so a test must show it. */
export const needsTests = (kind: Kind | null): boolean => kind === "feature" || kind === "fix";
