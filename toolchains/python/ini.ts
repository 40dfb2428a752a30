/** The sections of an INI file, each with its heading, by name. What precedes the first is named "". */
export const sectionsOf = (text: string): [name: string, text: string][] =>
  text
    .replace(/^\uFEFF/, "")
    .split(/^(?=\[)/m)
    .map((section) => [section.match(/^\[(.*?)\]/)?.[1] ?? "", section]);

/** The keys of one section, each with the lines of its value. */
export function readSection(text: string, name: string): Record<string, string[]> {
  const body = sectionsOf(text).find(([found]) => found === name)?.[1] ?? "";
  const entries = body
    .replace(/^[ \t]*[#;].*$/gm, "")
    .split(/^(?=\S)/m)
    .flatMap((entry) => {
      const [, key, value = ""] = entry.match(/^([\w.-]+)\s*[=:](.*)$/s) ?? [];
      const lines = value.split("\n").map((line) => line.trim());
      return key ? [[key, lines.filter(Boolean)]] : [];
    });
  return Object.fromEntries(entries);
}
