import { createHmac, randomBytes } from "node:crypto";

/** With no vowel, they spell no word that a runner could select or skip tests by. */
const LETTERS = "bcdfghjklmnpqrstvwxz";
const LENGTH = 7;
const SECRET = randomBytes(16);

/**
 * Letters for the name of a copied test, which the code under test can't predict. Within one process the same `seed`
 * gives the same letters, so a repeated proof of one tree can reuse its cached run.
 */
export function randomLetters(seed: string): string {
  const bytes = createHmac("sha256", SECRET).update(seed).digest().subarray(0, LENGTH);
  return Array.from(bytes, (byte) => LETTERS[byte % LETTERS.length]).join("");
}
