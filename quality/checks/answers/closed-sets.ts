import { wordsOf } from "../syntax/expressions.js";
import { wordSet } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import { type Case, nonTrivial } from "./cases.js";

/** Words that any parser of settings spells out. */
const KEYWORDS = wordSet("true false yes no on off null none nil nan n/a auto default all any");
/** Words of the sets that every program shares. */
const COMMON_WORDS = wordSet(`monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
  january february march april may june july august september october november december
  jan feb mar apr jun jul aug sep oct nov dec north south east west up down left right asc desc
  get head post put patch delete options connect http https ftp ws wss tcp udp localhost
  trace debug info warn warning error fatal critical low medium high admin root owner guest
  json yaml yml toml xml csv html png jpg jpeg gif svg pdf linux darwin windows win32
  usd eur gbp jpy chf cad aud mm cm km kg mg lb oz ft mi ms kb mb gb tb
  sec min second minute hour day week month year red green blue black white
  if else for while return break continue and or not`);
/** A file extension, a flag, a media type, or an operator such as `<=`. */
const CODE_SHAPES = /^(\.\w{1,5}|--?[a-z][\w-]*|(text|image|audio|video|application)\/[\w.+-]+|[^\w\s]{2,3})$/;
const COMMON_NUMBERS = [
  "200 201 202 204 206 301 302 303 304 307 308 400 401 402 403 404 405 406 408 409 410 412 413 415 418 422 425 429 500 501 502 503 504",
  "21 22 23 25 53 80 110 143 443 587 993 3306 5432 6379 8080 8443",
].map(wordSet);
/** A parameter with one of these names takes one of a few fixed words. */
const WORD_CATEGORIES = wordSet(`kind type tier level unit status state mode role plan zone region country currency
  category color colour priority severity day weekday month season direction method format ext extension lang language
  locale op operator grade size suit rank gender scheme protocol action command cmd event env environment platform tag
  keyword coupon permission`);
const NUMBER_CATEGORIES = wordSet(
  "kind type tier level status code port month weekday errno signal op opcode version tag",
);

function areCommonNumbers(cases: readonly Case[]): boolean {
  const numbers = cases.map(({ values }) => Number(values[0]));
  const areMonths = cases.every(
    ({ values, answer = [] }) => Number(values[0]) <= 12 && Number(answer[0]) >= 28 && Number(answer[0]) <= 31,
  );
  // 25 and 200 are also what a test of any sum would try.
  const isDistinct = (number: number) => number > 200 && number % 100 !== 0;
  const haveNames = cases.every(({ answer = [] }) => /^[a-z ]+$/i.test(answer.join("")) && answer[0] !== true);
  return (
    (areMonths && cases.length > 1) ||
    COMMON_NUMBERS.some(
      (set) => numbers.every((number) => set.has(String(number))) && (haveNames || numbers.some(isDistinct)),
    )
  );
}

/** Whether the keys belong to a fixed set, such as weekdays. Their results can only be listed, not computed. */
export function areOfClosedSet(cases: readonly Case[], reader: Routine, source: Source): boolean {
  if (cases.some(({ values }) => values.length !== 1)) return false;
  const isMember = ({ values: [key = ""], subjects, answer, isStep }: Case) => {
    const word = String(key).toLowerCase();
    if (KEYWORDS.has(word)) return true;
    // With a second parameter, a figure for an answer leaves that one out of account.
    if (reader.parameters.length > 1 && !isStep && nonTrivial(answer).some((one) => /\d/.test(String(one))))
      return false;
    const categories = typeof key === "number" ? NUMBER_CATEGORIES : WORD_CATEGORIES;
    const name = wordsOf(subjects.join().replace(/\.\w+\(\)/g, "")).at(-1) ?? "";
    if (categories.has(name)) return true;
    if (typeof key !== "string") return false;
    return COMMON_WORDS.has(word) || CODE_SHAPES.test(key) || source.rules.typeListsWord?.(key, reader, source);
  };
  return cases.every(isMember) || areCommonNumbers(cases);
}
