import { isRecord } from "../data.js";

export interface Secret {
  /** The variable that holds it, which its mark names. */
  name?: string;
  value: string;
  /** True if a plugin declared it. Other secrets are guessed from their variables' names. */
  declared?: boolean;
}

export const SHORTEST_SECRET = 8;

/** A short value, or a plain word such as `postgres`, would match ordinary text. */
export const isDistinctive = (value: string): boolean =>
  value.length >= SHORTEST_SECRET && !/^([a-z-]{0,11}|\d{0,11})$/.test(value);

/** A run this long of a secret is hidden too, since output gets cut, wrapped and numbered. */
const PIECE = 16;
/** Every run of `PIECE` characters holds a whole block of this length that starts at a multiple of it. */
const BLOCK = PIECE / 2;

/** The keys whose values Forge looks up again, and so must not be redacted. */
const IDENTIFIERS = new Set([
  ...["type", "id", "epic", "subtask", "depends_on", "task_digest"],
  ...["commit", "head", "base", "from", "tree", "target", "branch"],
  ...["file", "files", "path", "must_pass", "changes_tests"],
]);

type Form = { secret: Secret; text: string };
export type Match = { from: number; to: number; secret: Secret; isWhole: boolean };

/** Replaces known secret values with a mark, such as `[redacted:DATABASE_URL]`. */
export class Redactor {
  private readonly secrets = new Map<string, Secret>();
  /** Forms that are too short to be found by their blocks. */
  private readonly short: Form[] = [];
  private readonly blocks = new Map<string, { form: Form; at: number }[]>();

  /** `isPublic` returns true for a text that is committed in the project. It is hidden only if a plugin declared it. */
  constructor(
    secrets: readonly Secret[] = [],
    private readonly isPublic: (text: string) => boolean = () => false,
  ) {
    for (const secret of secrets) this.add(secret);
  }

  add(given: Secret): void {
    const value = given.value.trim();
    // A declared key that is a plain word, such as `lm-studio`, is hidden only where the project doesn't hold it.
    const secret = { ...given, value, declared: given.declared && isDistinctive(value) };
    const known = this.secrets.get(value);
    if (known && secret.declared) Object.assign(known, secret);
    if (known || !(given.declared ? value.length >= SHORTEST_SECRET : isDistinctive(value))) return;
    this.secrets.set(value, secret);
    for (const text of listForms(value)) {
      const form = { secret, text };
      if (text.length < PIECE) this.short.push(form);
      else
        for (let at = 0; at + BLOCK <= text.length; at++) {
          const block = text.slice(at, at + BLOCK);
          this.blocks.set(block, [...(this.blocks.get(block) ?? []), { form, at }]);
        }
    }
  }

  /** The marks that `text` can put in. */
  get marks(): string[] {
    return [...new Set([...this.secrets.values()].map(markOf))];
  }

  text(text: string): string {
    let kept = "";
    let end = -1;
    // Matches that overlap or touch become one mark.
    for (const { from, to, secret } of this.find(text)) {
      if (from > end) kept += text.slice(Math.max(end, 0), from) + markOf(secret);
      end = Math.max(end, to);
    }
    return kept + text.slice(Math.max(end, 0));
  }

  /** Returns a copy of plain data with each string redacted, except ids, commits, paths and the files under `tests`. */
  data<Data>(data: Data): Data {
    const copy = (value: unknown, isKept: boolean, holdsFiles = false): unknown => {
      if (typeof value === "string") return isKept ? value : this.text(value);
      if (Array.isArray(value)) return value.map((item) => copy(item, isKept));
      if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
      const entries = Object.entries(value).map(([key, held]) => [
        holdsFiles ? key : this.text(key),
        copy(held, IDENTIFIERS.has(key) || (holdsFiles && typeof held === "string"), key === "tests"),
      ]);
      return Object.fromEntries(entries);
    };
    return this.secrets.size > 0 ? (copy(data, false) as Data) : data;
  }

  /** Where a text holds a secret or a long piece of one, in order. */
  find(text: string): Match[] {
    return [...this.findShortForms(text), ...this.findPieces(text)]
      .filter(({ from, to, secret }) => secret.declared || !this.isPublic(text.slice(from, to)))
      .sort((a, b) => a.from - b.from);
  }

  private *findShortForms(text: string): Iterable<Match> {
    for (const { secret, text: form } of this.short)
      for (let from = text.indexOf(form); from >= 0; from = text.indexOf(form, from + 1))
        yield { from, to: from + form.length, secret, isWhole: true };
  }

  private *findPieces(text: string): Iterable<Match> {
    if (this.blocks.size === 0) return;
    for (let start = 0; start + BLOCK <= text.length; start += BLOCK)
      for (const { form, at } of this.blocks.get(text.slice(start, start + BLOCK)) ?? []) {
        const match = extendBlock(text, start, form, start - at);
        if (match) yield match;
      }
  }
}

/** Grows a matching block in both directions. `offset` is where the whole form would start in the text. */
function extendBlock(text: string, start: number, form: Form, offset: number): Match | undefined {
  let from = start;
  while (from > offset && from > start - BLOCK && text[from - 1] === form.text[from - 1 - offset]) from--;
  // The block before this one has found the same match.
  if (from === start - BLOCK) return undefined;
  let to = start + BLOCK;
  while (to - offset < form.text.length && text[to] === form.text[to - offset]) to++;
  return to - from >= PIECE ? { from, to, secret: form.secret, isWhole: to - from === form.text.length } : undefined;
}

const markOf = ({ name }: Secret): string => (name ? `[redacted:${name}]` : "[redacted]");

/** The ways in which a tool may print a value. */
function listForms(value: string): string[] {
  const bytes = Buffer.from(value);
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  // Inside longer data, its base64 depends on where it starts. Only whole groups of three bytes are its own.
  const base64 = [0, 1, 2].flatMap((skip) => {
    const own = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return [own.toString("base64"), own.toString("base64url")];
  });
  const hex = bytes.toString("hex");
  const inUrl = [encodeURIComponent(bytes.toString()), `${new URLSearchParams({ "": value })}`.slice(1)];
  return [...new Set([value, escaped(value), escaped(escaped(value)), ...inUrl, ...base64, hex, hex.toUpperCase()])];
}
