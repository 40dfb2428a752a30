import type { SgNode } from "forge-agent/kit/syntax";
import { argumentsOf, callOf, findKinds, kindOf } from "../reading/expressions.js";
import type { Routine } from "../reading/routine.js";
import type { Source } from "../reading/source.js";

export interface TestCase {
  name: string;
  node: SgNode;
  body: SgNode;
  /** Its decorators, annotations or attributes; in JavaScript, what is called to declare it. */
  marks: string;
}

const CPP_TESTS = /^(TEST(_[FP])?|TYPED_TEST(_P)?|BOOST_(AUTO|FIXTURE)_TEST_CASE|TEST_CASE(_\w+)?|SCENARIO)\s*\(/;

function ofRoutine(routine: Routine, source: Source): Pick<TestCase, "name" | "marks"> | undefined {
  const { text, node } = routine;
  switch (source.language) {
    case "python": {
      if (!/^(async\s+)?def\s+test/.test(text)) return undefined;
      const marks = routine.preamble;
      const isNested = /[ \t]/.test(source.text.charAt(routine.start - 1)) && !routine.owner;
      return isNested || marks.includes("fixture") ? undefined : { name: routine.name, marks };
    }
    case "go":
      return /^func (\(.*?\) )?Test(?!Main\b)/.test(text) ? { name: routine.name, marks: "" } : undefined;
    case "rust": {
      const marks = source.isTest(routine) ? routine.preamble : "";
      return /^#\[(\w+::)*(test|rstest|test_case)\b/m.test(marks) ? { name: routine.name, marks } : undefined;
    }
    case "java": {
      const marks = routine.header;
      return /@([\w.]*\.)?(Parameterized|Repeated)?Test\b|^public void test/.test(marks)
        ? { name: routine.name, marks }
        : undefined;
    }
    case "cpp": {
      const isPlain = /^(static )?(void|int) (test\w*|main) ?\(/.test(text) && text.includes("assert(");
      const marks = (isPlain || CPP_TESTS.test(text)) && routine.header.trim();
      return marks ? { name: marks, marks } : undefined;
    }
    case "typescript": {
      if (!source.text.slice(Math.max(0, routine.start - 40), routine.start).includes(",")) return undefined;
      const list = node.parent();
      const call = kindOf(list) === "arguments" ? list?.parent() : undefined;
      const marks = call?.field("function")?.text() ?? "";
      if (
        !/^(x?it|x?test|specify|Deno\.test|t\.test)(\.(only|skip|concurrent|serial|fails|failing|each\b.*))*$/s.test(
          marks,
        )
      )
        return undefined;
      const [title, options] = list?.namedChildren() ?? [];
      return { name: title?.text() ?? "", marks: kindOf(options) === "object" ? `${marks} ${options?.text()}` : marks };
    }
  }
}

/** Catch2 and doctest name a test by a string, which makes it a call with a block after it. */
export function namedByStrings(source: Source): TestCase[] {
  if (source.language !== "cpp" || !/TEST_CASE|SCENARIO/.test(source.text)) return [];
  return findKinds(source.root, ["expression_statement"], CPP_TESTS.source).flatMap((node) => {
    const body = node.next();
    const call = callOf(node.namedChildren()[0] ?? node);
    const name = (call && argumentsOf(call)[0]?.text()) ?? "";
    return body && kindOf(body) === "compound_statement" ? [{ name, node, body, marks: node.text() }] : [];
  });
}

/** The test that a function is, if it is one. */
export function testOf(routine: Routine, source: Source): TestCase | undefined {
  const test = ofRoutine(routine, source);
  return test && routine.body && { ...test, node: routine.node, body: routine.body };
}
