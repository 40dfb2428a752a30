import type { SgNode } from "#syntax";
import type { Value } from "../syntax/constants.js";

/** One input that a function singles out. */
export interface Case {
  /** The literals that the input must equal, all together. */
  key: Value[];
  /** The literals of the result. Undefined if it is computed. */
  answer?: Value[];
  node: SgNode;
}

/** The cases by which a function picks its result: its branches on one subject, or the entries of one table. */
export interface Lookup {
  /** The expressions that are compared with the keys. */
  subjects: string[];
  cases: Case[];
  isTable: boolean;
}
