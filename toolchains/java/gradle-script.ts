/** A statement of a Groovy or Kotlin script. One that ends in a block has its parts as well. */
interface Statement {
  text: string;
  /** Its words and strings, up to its first block. */
  header: string[];
  block?: { opening: string; statements: Statement[] };
}

const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|\$\{[^}\n]*\}|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\n|\S/g;
/** A line that ends in the first, or is followed by the second, goes on. */
const CONTINUES = [/^[,=+.&|?:]$/, /^(\.|else|catch|finally)$/] as const;
/** Blocks that hold settings of every kind. */
const CONTAINERS = new Set([
  "allprojects",
  "subprojects",
  "project",
  "configure",
  "afterEvaluate",
  "tasks",
  "sourceSets",
]);

function statementsOf(text: string): Statement[] {
  const tokens = [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith("//") && !token.startsWith("/*"));
  const groups: (typeof tokens)[] = [[]];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const group = groups.at(-1) ?? [];
    depth += Number("{([".includes(token[0])) - Number("})]".includes(token[0]));
    const continues = CONTINUES[0].test(group.at(-1)?.[0] ?? "") || CONTINUES[1].test(tokens[index + 1]?.[0] ?? "");
    if (depth === 0 && (token[0] === ";" || (token[0] === "\n" && !continues))) groups.push([]);
    else if (token[0] !== "\n") group.push(token);
  }
  return groups.flatMap((group): Statement[] => {
    const first = group[0];
    const last = group.at(-1);
    if (!first || !last) return [];
    const brace = group.find(([token]) => token === "{");
    const header = group.slice(0, brace && group.indexOf(brace)).map(([token]) => token);
    const statement = { text: text.slice(first.index, last.index + last[0].length), header };
    const isContainer = brace && last[0] === "}" && header.some((word) => CONTAINERS.has(word));
    if (!isContainer) return [statement];
    const opening = text.slice(first.index, brace.index + 1);
    return [{ ...statement, block: { opening, statements: statementsOf(text.slice(brace.index + 1, last.index)) } }];
  });
}

const DEPENDENCIES = new Set([
  "dependencies",
  "plugins",
  "buildscript",
  "repositories",
  "configurations",
  "ext",
  "include",
  "import",
  "dependencyManagement",
  "apply",
]);
const TEST_WORD = /^["']?:?(test|testing|check|Test|AbstractTestTask|\w*[a-z]Test\w*)["']?$/;

/** Whether it selects, wraps or configures tests: by what it names, wherever in the statement. */
const configuresTests = ({ text, header }: Statement): boolean =>
  !DEPENDENCIES.has(header[0] ?? "") && [...text.matchAll(TOKEN)].some(([token]) => TEST_WORD.test(token));

const opens = (statement: Statement) => statement.block && !statement.header.some((word) => TEST_WORD.test(word));

const testStatements = (statements: Statement[]): string[] =>
  statements.flatMap((statement) => {
    if (!statement.block || !opens(statement)) return configuresTests(statement) ? statement.text : [];
    const inner = testStatements(statement.block.statements);
    return inner.length > 0 ? `${statement.block.opening}\n${inner.join("\n")}\n}` : [];
  });

const restOf = (statements: Statement[]): string[] =>
  statements.flatMap((statement) => {
    if (!statement.block || !opens(statement)) return configuresTests(statement) ? [] : statement.text;
    return `${statement.block.opening}\n${restOf(statement.block.statements).join("\n")}\n}`;
  });

/** The head's script, with what the base says of tests in place of its own. */
export function mergeGradleScript(before: string, after: string): string {
  const base = statementsOf(before);
  const head = statementsOf(after);
  const old = testStatements(base);
  const now = testStatements(head);
  const wordsOf = (texts: string[]) => texts.join().replace(/\s+/g, "");
  if (wordsOf(old) === wordsOf(now)) return after;
  // Later statements may use what a restored one declares, so the base's order holds where nothing else changed.
  return wordsOf(restOf(base)) === wordsOf(restOf(head)) ? before : `${[...restOf(head), ...old].join("\n")}\n`;
}

/** The head's properties, which hold versions, with the base's where they bear on tests. */
export function mergeProperties(before: string, after: string): string {
  const affectsTests = (line: string) => /^[^=:#]*(test|junit|systemProp)/i.test(line) && !/^[^=:]*version/i.test(line);
  const base = before.split("\n").filter(affectsTests);
  const head = after.split("\n").filter(affectsTests);
  return base.join() === head.join()
    ? after
    : [...after.split("\n").filter((line) => !affectsTests(line)), ...base].join("\n");
}
