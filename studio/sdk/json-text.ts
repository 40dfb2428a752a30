/** The JSON in a reply: all of it, else its last object or list. A list of numbers in prose is seldom the answer. */
export function extractJson(reply: string): string | undefined {
  if (isJson(reply)) return reply.trim();
  const found: string[] = [];
  const opening = /[{[]/g;
  opening.lastIndex = reply.match(/^\s*<think>.*?<\/think>/s)?.[0].length ?? 0;
  for (let match = opening.exec(reply); match; match = opening.exec(reply)) {
    const candidate = bracketedAt(reply, match.index);
    // A part of an answer that was cut short is not the answer.
    if (!candidate && /^[[\s]*\{\s*"/.test(reply.slice(match.index))) break;
    if (!isJson(candidate)) continue;
    found.push(candidate);
    opening.lastIndex = match.index + candidate.length;
  }
  return found.findLast((text) => !/^\[[\d\s,.-]*\]$/.test(text)) ?? found.at(-1);
}

/** From the bracket at `start` to the one that closes it, or nothing. */
function bracketedAt(text: string, start: number): string {
  let depth = 0;
  let isQuoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) at += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return text.slice(start, at + 1);
  }
  return "";
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
