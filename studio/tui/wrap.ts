/** Any character that might be wide counts as two columns, so that a line never overflows. */
const widthOf = (text: string) => [...text].reduce((sum, character) => sum + (character < "\u1100" ? 1 : 2), 0);

/** Wraps text to `columns`, between words where possible. No character is dropped. */
export function wrapText(text: string, columns: number): string[] {
  const lines: string[] = [];
  for (const paragraph of text.replaceAll("\t", "    ").split("\n")) {
    let line = "";
    let used = 0;
    for (const character of paragraph) {
      if (used + widthOf(character) > columns) {
        const space = line.lastIndexOf(" ");
        const cut = space > line.length / 2 ? space + 1 : line.length;
        lines.push(line.slice(0, cut));
        line = line.slice(cut);
        used = widthOf(line);
      }
      line += character;
      used += widthOf(character);
    }
    lines.push(line);
  }
  return lines;
}

const CONTINUATION = "↳ ";

/** Wraps as `wrapText` does, and marks each row that continues a line, so that it can't pass for a line of its own. */
export const wrapWithMarks = (text: string, columns: number): string[] =>
  text
    .split("\n")
    .flatMap((line) =>
      wrapText(line, columns - widthOf(CONTINUATION)).map((row, index) => (index > 0 ? CONTINUATION + row : row)),
    );
