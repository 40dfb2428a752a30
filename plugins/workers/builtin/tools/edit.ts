// Bytes are handled as Latin-1 text, one character a byte, so that whatever is not valid UTF-8 survives too.
const bytesOf = (text: string) => Buffer.from(text).toString("latin1");
const withLf = (text: string) => text.replaceAll("\r\n", "\n");
const BOM = bytesOf("\ufeff");

/** Replaces exact text. Only a line's ending may differ from what was asked for, since the model never sees it. */
export function replaceExactly(
  file: Buffer,
  { old_string, new_string, replace_all }: { old_string: string; new_string: string; replace_all?: boolean },
): { bytes: Buffer; count: number } {
  const text = file.toString("latin1");
  const plain = withLf(text);
  const wanted = withLf(bytesOf(old_string));
  const replacement = withLf(bytesOf(new_string));
  if (wanted === replacement) throw new Error("old_string and new_string are the same.");
  const starts: number[] = [];
  const step = replace_all ? wanted.length : 1;
  for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + step)) starts.push(at);
  if (starts.length === 0)
    throw new Error(
      "old_string is not in the file. Read the file again, and copy the text exactly, without line numbers.",
    );
  if (starts.length > 1 && !replace_all)
    throw new Error(
      `old_string is in the file ${starts.length} times. Give more of the text around it, or set replace_all.`,
    );

  let inPlain = 0;
  let inText = 0;
  let copied = 0;
  let result = "";
  const advanceTo = (target: number) => {
    for (; inPlain < target; inPlain++) inText += text.startsWith("\r\n", inText) ? 2 : 1;
    return inText;
  };
  for (const start of starts) {
    const from = advanceTo(start);
    const to = advanceTo(start + wanted.length);
    result += text.slice(copied, from) + withEndingsOf(text.slice(from, to), replacement, endingAt(text, from));
    copied = to;
  }
  return { bytes: Buffer.from(result + text.slice(copied), "latin1"), count: starts.length };
}

/** New content for a whole file, with the line endings and the byte order mark that the file had. */
export function withOriginalFormat(file: Buffer, content: string): Buffer {
  const text = file.toString("latin1");
  const mark = text.startsWith(BOM) ? BOM : "";
  const given = bytesOf(mark ? content.replace(/^\ufeff/, "") : content);
  const body = text.includes("\r\n") ? withEndingsOf(text.slice(mark.length), withLf(given), endingAt(text, 0)) : given;
  return Buffer.from(mark + body, "latin1");
}

function endingAt(text: string, at: number): string {
  const next = text.indexOf("\n", at);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/** A line that stays keeps its own ending, even in a file that mixes them. A new line gets the usual one. */
function withEndingsOf(old: string, replacement: string, defaultEnding: string): string {
  const endings = new Map<string, string[]>();
  for (const line of old.split(/(?<=\n)/)) {
    const same = endings.get(withLf(line)) ?? [];
    same.push(line);
    endings.set(withLf(line), same);
  }
  return replacement
    .split(/(?<=\n)/)
    .map((line) => endings.get(line)?.shift() ?? line.replace("\n", defaultEnding))
    .join("");
}
