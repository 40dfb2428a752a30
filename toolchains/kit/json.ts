import { parseJson } from "#kernel";

export { parseJson };

/** As `parseJson`, for JSON with comments and trailing commas. */
export function parseJsonc(text: string | null | undefined): unknown {
  const without = (pattern: RegExp, source = "") =>
    source.replace(new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${pattern.source}`, "g"), "$1");
  return parseJson(without(/,(?=\s*[}\]])/, without(/\/\/.*|\/\*[\s\S]*?\*\//, text ?? "")));
}
