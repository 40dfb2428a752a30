/** Parses JSON, with or without a byte-order mark. Returns undefined if the text is not JSON. */
export function parseJson(text: string | null | undefined): unknown {
  try {
    return JSON.parse(text?.trim() ?? "");
  } catch {
    return undefined;
  }
}
