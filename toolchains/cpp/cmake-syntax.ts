/** One command of a CMake script. Its arguments are as written, quotes and inner parentheses included. */
export interface CMakeCommand {
  /** In lower case. */
  name: string;
  args: string[];
}

/** The tokens of cmake-language(7): a bracket comment, a line comment, a bracket argument, a parenthesis, any other argument. */
const TOKEN = /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|[()]|(?:"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s()#"\\])+/g;

export function parseCMake(text: string): CMakeCommand[] {
  const commands: CMakeCommand[] = [];
  let depth = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (token === ")") depth--;
    if (depth > 0) commands.at(-1)?.args.push(token);
    else if (token !== "(" && token !== ")") commands.push({ name: token.toLowerCase(), args: [] });
    if (token === "(") depth++;
  }
  return commands;
}

export const printCommand = ({ name, args }: CMakeCommand): string => `${name}(${args.join(" ")})`;
export const unquoted = (arg: string): string => arg.replace(/^"(.*)"$/s, "$1");
