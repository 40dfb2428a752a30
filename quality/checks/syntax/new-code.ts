import type { CheckedFile, FindingInput, PerFileCheckModule } from "forge-agent";
import { lineOf, type SgNode } from "#syntax";
import { withoutWhitespace } from "./expressions.js";
import { type Tools, textBefore } from "./source.js";

/** A finding that counts only if its code is new, and not just moved or reformatted. */
export interface Suspect {
  finding: FindingInput;
  /** The code that the finding is about. Absent if the check has itself compared it with the base. */
  code?: string;
}

interface Seen<One extends Suspect, Extra> {
  suspects: One[];
  /** What else `judge` needs to know of the file. */
  extra?: Extra;
}

export interface Facts<One extends Suspect, Extra> extends Seen<One, Extra> {
  /** The lines that the file lost, which may have gone to another. */
  lost: string;
}

const EVIDENCE_LENGTH = 160;

export function suspectAt(node: SgNode, finding: FindingInput, code = node.text()): Suspect {
  const evidence = node.text().replace(/\s+/g, " ").slice(0, EVIDENCE_LENGTH);
  return { finding: { line: lineOf(node), evidence, ...finding }, code };
}

/**
 * Makes a check that reports only added and changed code. `look` finds the suspects in one file. Those that the base
 * already had, in that file or in one that they moved from, are dropped. `judge` turns the rest into findings.
 */
export function onNewCode<One extends Suspect = Suspect, Extra = never>(
  look: (file: CheckedFile, tools: Tools) => Seen<One, Extra> | undefined,
  judge: (suspects: One[], extras: Map<string, Extra>, tools: Tools) => FindingInput[] = (suspects) =>
    suspects.map(({ finding }) => finding),
): Required<PerFileCheckModule<SgNode, unknown, Facts<One, Extra>>> {
  return {
    each(file, _options, tools) {
      const { suspects = [], extra } = (file.after !== null && file.churn > 0 && look(file, tools)) || {};
      const facts = { suspects: newIn(file, suspects, tools), extra, lost: removedLines(file) };
      return facts.suspects.length > 0 || extra !== undefined || facts.lost ? { facts } : undefined;
    },
    conclude(all, _options, tools) {
      const suspects = all.flatMap(({ path, facts }) =>
        facts.suspects.map((one) => ({ ...one, finding: { ...one.finding, file: path } })),
      );
      if (suspects.length === 0) return [];
      const lost = all.map(({ facts }) => facts.lost).join("\n");
      const lostLines = new Set(lost.split("\n"));
      const wasMoved = ({ code = "" }: One) => {
        const lines = linesOf(code);
        // A node may start and end within a line.
        return lines.slice(1, -1).every((line) => lostLines.has(line)) && holdsInOrder(lost, lines);
      };
      const extras = all.flatMap(({ path, facts }): [string, Extra][] =>
        facts.extra === undefined ? [] : [[path, facts.extra]],
      );
      return judge(
        suspects.filter((one) => !wasMoved(one)),
        new Map(extras),
        tools,
      );
    },
  };
}

const linesOf = (text: string): string[] => text.split("\n").map(withoutWhitespace).filter(Boolean);
const holdsInOrder = (lost: string, lines: readonly string[]) => lines.length > 0 && lost.includes(lines.join("\n"));
const timesIn = (text: string, piece: string) => text.split(piece).length - 1;

function newIn<One extends Suspect>(file: CheckedFile, suspects: One[], tools: Tools): One[] {
  const old = suspects.length > 0 ? textBefore(file, tools) : null;
  if (!old) return suspects;
  // Formatters also change quotes, and add or drop commas and semicolons.
  const plain = (text: string) => text.replace(/[\s,;"']+/g, "");
  const before = plain(old);
  const after = plain(file.after ?? "");
  return suspects.filter(({ code }) => !code || timesIn(after, plain(code)) > timesIn(before, plain(code)));
}

/** Lines around a lost one that are kept with it: a moved function leaves its like of `}` and `pass` behind. */
const CONTEXT_LINES = 3;
let last: { file: CheckedFile; lost: string } | undefined;

function removedLines(file: CheckedFile): string {
  if (last?.file === file) return last.lost;
  const hasLost = file.before !== null && (file.after === null || file.churn > file.changedLines.length);
  const kept = new Set(hasLost ? linesOf(file.after ?? "") : []);
  const before = hasLost ? linesOf(file.before ?? "") : [];
  const isGone = before.map((line) => !kept.has(line));
  const isNearGone = (index: number) =>
    isGone.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).includes(true);
  last = { file, lost: before.filter((_, index) => isNearGone(index)).join("\n") };
  return last.lost;
}
