import { Lexer, type Token, walkTokens } from "marked";
import { parseDocument } from "yaml";

/** No budget is larger than this, so the rest of a file isn't parsed. */
const PARSED_CHARACTERS = 200_000;
const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const IMPORT = /(?<=^|[\s(])@((?:\\ |[^\s\\#])+)/g;

export interface Markdown {
  /** The front matter. */
  fields: Record<string, unknown>;
  /** Without front matter and block comments, and with its headings below those of a prompt. */
  text: string;
  /** Each `@path` outside code, as written. */
  imports: string[];
}

/** Without a byte order mark or carriage returns. */
export const normalizeText = (content: string): string => content.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");

export function parseMarkdown(content: string): Markdown {
  const whole = normalizeText(content);
  const [head = "", yaml = ""] = whole.match(FRONT_MATTER) ?? [];
  const fields = parseFields(yaml);
  // Two rules with prose between them are no front matter.
  const body = Object.keys(fields).length > 0 ? whole.slice(head.length) : whole;
  const tokens = Lexer.lex(body.slice(0, PARSED_CHARACTERS), { gfm: false });
  const imports: string[] = [];
  walkTokens(tokens, (token) => {
    if (token.type !== "text" || token.tokens) return;
    for (const [, path = ""] of token.raw.matchAll(IMPORT)) imports.push(path.replaceAll("\\ ", " "));
  });
  return { fields, text: (tokens.map(forPrompt).join("") + body.slice(PARSED_CHARACTERS)).trim(), imports };
}

function forPrompt({ type, raw }: Token): string {
  if (type === "html" && raw.trimStart().startsWith("<!--")) return raw.replace(/<!--.*?-->/gs, "");
  return type === "heading" ? raw.replace(/^ *#{1,4}(?= )/, (marks) => `##${marks.trim()}`) : raw;
}

/** Agents accept `description: Use when: …` and `paths: *.ts`, which aren't YAML, so such values are read as text. */
function parseFields(yaml: string): Record<string, unknown> {
  const quoted = yaml.replace(/^([\w-]+: +)([^\s"'|>[].*)$/gm, (line, key: string, value: string) =>
    /^(true|false)\s*$/.test(value) ? line : `${key}${JSON.stringify(value.trim())}`,
  );
  for (const source of [yaml, quoted])
    try {
      const document = parseDocument(source);
      const fields: unknown = document.errors.length === 0 && document.toJS();
      if (fields && typeof fields === "object" && !Array.isArray(fields)) return { ...fields };
    } catch {
      // An undefined alias throws only in `toJS`.
    }
  return {};
}
