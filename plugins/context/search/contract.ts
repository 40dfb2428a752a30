import { setting, type TapContext } from "forge-agent";
import { z } from "zod";

/** Tables of the cache. Each key starts with the id of a blob. */
export const [PASSAGES_TABLE, VECTORS_TABLE] = ["passages", "vectors"];

export const SEMANTIC = setting(
  "features.semantic_indexing",
  z
    .boolean()
    .default(true)
    .describe("Search by meaning too, where an `embedding` model is set. That model gets the code."),
);

export interface Found {
  hits: { path: string; line: number; text: string }[];
  /** What the search could not do. */
  caveat?: string;
}

declare module "forge-agent" {
  interface Services {
    search: { find(treeish: string, query: string, limit: number, context: TapContext): Promise<Found> };
  }
}
