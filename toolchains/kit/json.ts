/** The value of a JSON text, with or without a byte-order mark. Undefined where it is no JSON. */
export function parseJson(text: string | null | undefined): unknown {
  try {
    return JSON.parse(text?.trim() ?? "");
  } catch {
    return undefined;
  }
}
