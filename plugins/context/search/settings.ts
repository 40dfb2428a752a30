import { setting } from "forge-agent";
import { z } from "zod";

/** Tables of the cache. Each key starts with the id of a blob. */
export const PASSAGES_TABLE = "passages";
export const VECTORS_TABLE = "vectors";

export const SEMANTIC = setting(
  "features.semantic_indexing",
  z
    .boolean()
    .default(true)
    .describe("Search by meaning too, if an `embedding` model is set. That model gets the code."),
);
