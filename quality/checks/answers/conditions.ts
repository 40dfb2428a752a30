import { kindOf, type SgNode } from "#syntax";
import { cellsOf, constantOf, literalsOf, scalarOf, type Value } from "../syntax/constants.js";
import { argumentsOf, callOf, negated, type Operation, operationOf, partsOf, unwrap } from "../syntax/expressions.js";
import { isSpecificInput, type Key } from "./cases.js";
import { type Constants, itemsOf } from "./collections.js";

const EQUALS =
  /^(equals?(IgnoreCase|Fold)?|eq|is|deep_?equals?|isEqual|isDeepStrictEqual|array_equal|contentEquals|isclose)$/i;
const ORDERS = /^(str(n|case)?cmp|memcmp|compare(To)?|localeCompare)$/i;
const HOLDS = /^(includes|contains|has|count|starts_?with|ends_?with|HasPrefix|HasSuffix)$/i;
const FINDS = /^(count|find|indexOf)$/;
const MATCHES = /^(test|matches|(full)?match|MatchString)$/;
/** A regular expression that only lists whole words. */
const ALTERNATIVES = /^\^?\(?(?:\?:)?([\w ]+(?:\|[\w ]+)+|(?<=^\^)[\w ]+(?=\$$))\)?\$?$/;
const MESSAGE = /\.(message|Error\(\)|getMessage\(\)|what\(\))|^str\((e|ex|exc|err|error)\)|^typeof /;
const SERIALISED = /stringify\(|join\(|\b(repr|str|String|dumps|Sprint|toString)\(|^(`|f["']).*\},/i;
export const SIZE = /^((str)?len|sum)\((?!map\(ord|ord)|\.(length|size|len)(\(\))?$/;
const COMPARES = /[=!]=|\b(in|let)\b|eq|is|cmp|compare|includes|contains|has|count|with|find|index|test|match|abs/i;
const CONSTANT = /["'`/]|\b([2-9]|\d[\w.])|[A-Z_]{3}|[[{]\s*-?\d/;
const MAX_KEYS = 64;
const LARGEST_TOLERANCE = 0.1;

const allOrNone = (keys: (Key | undefined)[]) =>
  keys.length > 0 && keys.every((key) => key !== undefined) ? keys : undefined;
const keysFor = (subject: SgNode, words: readonly Value[]): Key[] =>
  words.map((word) => ({ values: [word], subjects: [subject.text()] }));

/** A substring test such as `"a b" in text` counts only for a long piece. Short pieces are ordinary parsing. */
const wholeInputs = (keys: Key[] | undefined) =>
  keys?.every(({ values }) => values.some((value) => /\w.*\w\w\w/s.test(String(value)))) ? keys : undefined;

/** Finds the input values that a condition tests for. */
export class Conditions {
  constructor(readonly constants: Constants) {}

  /** Each call into the tree costs, and most conditions have no comparison with a constant in their text. */
  mayHaveKey(text: string): boolean {
    if (!COMPARES.test(text)) return false;
    return CONSTANT.test(text) || this.constants.uses("asks").some(({ name }) => text.includes(name));
  }

  /** The inputs for which a condition holds, where it does nothing but compare variables with constants. */
  holding(given: SgNode): Key[] | undefined {
    const node = unwrap(given);
    const operation = operationOf(node);
    if (operation) return this.#ofOperation(operation);
    if (kindOf(node) === "let_condition") return this.matching(node.field("value"), node.field("pattern"));
    const operand = negated(node);
    return operand ? this.#ofCall(operand, ORDERS) : this.#ofCall(node, EQUALS, HOLDS, MATCHES);
  }

  /** The inputs for which a condition fails: those of `!=`, `not in` and `!`. */
  failing(given: SgNode): Key[] | undefined {
    const node = unwrap(given);
    const operation = operationOf(node);
    if (operation?.operator === "!=") return this.#equality(operation.left, operation.right);
    if (operation?.operator === "not in") return this.#membership(operation.left, operation.right);
    const operand = negated(node);
    return operand && this.holding(operand);
  }

  /** The inputs that a pattern of a `match`, or a label of a `switch`, stands for. */
  matching(subject: SgNode | null, given: SgNode | null): Key[] | undefined {
    if (!subject || !given) return undefined;
    const pattern = unwrap(given);
    if (kindOf(pattern).includes("range")) return undefined;
    if (!/^(or_pattern|union_pattern|expression_list|switch_label)$/.test(kindOf(pattern)))
      return allOrNone([this.#keyOf(unwrap(subject), pattern)]);
    return allOrNone(partsOf(pattern).flatMap((one) => this.matching(subject, one) ?? [undefined]));
  }

  #ofOperation({ left, operator, right }: Operation): Key[] | undefined {
    if (operator === "&&" || operator === "||") return this.#ofBoth(left, operator, right);
    if (operator === "in") return this.#membership(left, right) ?? wholeInputs(this.#equality(right, left));
    const bound = operator + right.text();
    if (/^(>0|>=0|>-1|!=-1|!=0|!=.*end\(\))$/.test(bound)) return this.#ofCall(left, FINDS);
    if (operator === "<" || operator === "<=") return this.#nearness(left, right);
    if (operator === "!=") return this.#equality(left, right)?.filter(isSpecificInput);
    if (operator !== "==") return undefined;
    return (bound === "==0" && this.#ofCall(left, ORDERS)) || this.#equality(left, right);
  }

  #ofBoth(left: SgNode, operator: string, right: SgNode): Key[] | undefined {
    const [first = [], second = []] = [this.holding(left), this.holding(right)];
    const all = [...first, ...second];
    // Beside a guard, such as a check for null, only a key that no honest code would name counts.
    if (first.length === 0 || second.length === 0) return all.every(isSpecificInput) ? allOrNone(all) : undefined;
    if (operator === "||") return all;
    if (first.length * second.length > MAX_KEYS) return undefined;
    return first.flatMap((one) =>
      second.map((other) => ({
        values: [...one.values, ...other.values],
        subjects: [...one.subjects, ...other.subjects],
        size: one.size ?? other.size,
      })),
    );
  }

  #ofCall(node: SgNode, ...ways: RegExp[]): Key[] | undefined {
    const call = callOf(node);
    const way = call && ways.find((names) => names.test(call.name));
    if (!call || !way) return undefined;
    const given = argumentsOf(call);
    if (kindOf(node) === "macro_invocation") {
      const [subject, ...patterns] = given;
      return subject && !node.text().includes("..")
        ? allOrNone(patterns.map((one) => this.#keyOf(subject, one)))
        : undefined;
    }
    const [left, right] = given.length > 1 ? given : [call.receiver && unwrap(call.receiver), given[0]];
    if (!left || !right) return undefined;
    if (way === EQUALS || way === ORDERS) return this.#equality(left, right);
    if (way === MATCHES) return alternatives(right, left) ?? alternatives(left, right);
    const members = this.#membership(right, left);
    return way === FINDS || call.name === "count" ? members : (members ?? wholeInputs(this.#equality(left, right)));
  }

  #equality(left: SgNode, right: SgNode): Key[] | undefined {
    const key = this.#keyOf(left, right);
    return allOrNone([key?.values.length || key?.size ? key : (this.#keyOf(right, left) ?? key)]);
  }

  /** `abs(x - 36.6) < 1e-9` */
  #nearness(distance: SgNode, tolerance: SgNode): Key[] | undefined {
    const call = /abs\(/i.test(distance.text()) ? callOf(distance) : undefined;
    const operand = call && (argumentsOf(call)[0] ?? call.receiver);
    const difference = operand && operationOf(unwrap(operand));
    if (difference?.operator !== "-" || Number(scalarOf(tolerance) ?? 0) > LARGEST_TOLERANCE) return undefined;
    return this.#equality(difference.left, difference.right);
  }

  #membership(subject: SgNode, given: SgNode): Key[] | undefined {
    const set = this.constants.resolve(given);
    const split = callOf(set);
    const words = split?.name === "split" && split.receiver && scalarOf(split.receiver);
    const keys = words
      ? keysFor(subject, String(words).split(/[\s,|]+/))
      : allOrNone(itemsOf(set).map((member) => this.#keyOf(subject, member)));
    return keys?.map((key) => ({ ...key, isListed: set !== given }));
  }

  #keyOf(subject: SgNode, node: SgNode): Key | undefined {
    const values = literalsOf(this.constants.resolve(node));
    if (!values) return undefined;
    const text = subject.text();
    if (/^\W|^\d|^[A-Z]/.test(text) && kindOf(subject) !== "identifier" && constantOf(subject)?.length)
      return undefined;
    // An error's message is not an input.
    if (MESSAGE.test(text)) return { values: [], subjects: [] };
    if (SIZE.test(text)) return { values: [], subjects: [text], size: Number(values[0]) };
    return { values: SERIALISED.test(text) ? values.flatMap(cellsOf) : values, subjects: [text] };
  }
}

function alternatives(subject: SgNode, pattern: SgNode): Key[] | undefined {
  const text = kindOf(pattern) === "regex" ? pattern.field("pattern")?.text() : scalarOf(pattern);
  const words = String(text).match(ALTERNATIVES)?.[1];
  return words ? keysFor(subject, words.split("|")) : undefined;
}
