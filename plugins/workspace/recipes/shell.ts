const WORD = String.raw`(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^)]*\)|[<>]&|&>|[^\s;&|()'"\\])+`;
const TOKEN = new RegExp(String.raw`#[^\n]*|${WORD}|&&|\|\||[;&|()\n]`, "gs");
const OPERATOR = /^(&&|\|\||[;&|()\n])$/;
const OPENS = ["if", "for", "while", "until", "case", "{"];
const CLOSES = ["fi", "done", "esac", "}"];
/** Words that stand before a command, and are not its program. */
const PREFIX = /^(\w+=.*|if|then|elif|else|while|until|do|[{!]|env|time|exec)$/s;

const tokenize = (script: string) => [...script.matchAll(TOKEN)].filter(([token]) => !token.startsWith("#"));
const joinLines = (script: string) => script.replace(/\r/g, "").replace(/\\\n\s*/g, " ");

/** Splits a shell script into the statements that run one after another. A block, such as an `if`, stays whole. */
export function splitStatements(source: string): string[] {
  const script = joinLines(source);
  // The text of a here-document can't be told from commands.
  if (script.includes("<<")) return [script.trim()];
  const statements: string[] = [];
  let blocks = 0;
  let brackets = 0;
  let start: number | undefined;
  let previous = "\n";
  for (const { 0: token, index } of tokenize(script)) {
    const continues = token === "\n" && ["|", "||"].includes(previous);
    const startsCommand = OPERATOR.test(previous) || ["then", "else", "do"].includes(previous);
    if (["\n", ";", "&&"].includes(token) && blocks + brackets === 0 && !continues) start = undefined;
    else {
      if (start !== undefined) statements.pop();
      start ??= index;
      statements.push(script.slice(start, index + token.length));
    }
    if (startsCommand && OPENS.includes(token)) blocks++;
    if (startsCommand && CLOSES.includes(token) && blocks > 0) blocks--;
    if (token === "(") brackets++;
    if (token === ")" && brackets > 0) brackets--;
    previous = token;
  }
  return statements;
}

/** Returns the words of every command in a script, each list starting at its program. */
export function listCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of tokenize(joinLines(script))) {
    const words = commands.at(-1) ?? [];
    if (OPERATOR.test(token)) commands.push([]);
    else if (words.length > 0 || !PREFIX.test(token)) words.push(token.replace(/["']/g, ""));
  }
  return commands.filter((words) => words.length > 0);
}
