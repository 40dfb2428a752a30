import { stripVTControlCharacters, styleText } from "node:util";

export { sanitizeLine, sanitizeText } from "#shared";

export type Style = Parameters<typeof styleText>[0];

/** Styles text, if standard output supports colour. */
export const colorize = (style: Style, text: string): string =>
  process.stdout.hasColors?.() ? styleText(style, text) : text;

export const indent = (text: string, prefix: string): string => text.replace(/^/gm, prefix);

/** Rows as aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const width = (cell: string) => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, width(row[column] ?? "")), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - width(cell)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
