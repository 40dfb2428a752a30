/** Parses JSON, with or without a byte-order mark. Returns undefined if the text is not JSON. */
export function parseJson(text: string | null | undefined): unknown {
  try {
    return JSON.parse(text?.trim() ?? "");
  } catch {
    return undefined;
  }
}

/** As `parseJson`, for JSON with comments and trailing commas. */
export function parseJsonc(text: string | null | undefined): unknown {
  const without = (pattern: RegExp, source = "") =>
    source.replace(new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${pattern.source}`, "g"), "$1");
  return parseJson(without(/,(?=\s*[}\]])/, without(/\/\/.*|\/\*[\s\S]*?\*\//, text ?? "")));
}
