import type { CodeGraph } from "forge-agent/api";
import { indexBy, wordsOf } from "#shared";
import type { CodeSymbol } from "#syntax";

/** A set of related constants: an enum, a union of literals, or a run of similar constants. */
export interface Family {
  file: string;
  owner?: string;
  members: CodeSymbol[];
}

function groups<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const withKey = indexBy(items, (item) => [keyOf(item)]);
  return [...new Set(items.map(keyOf))].map(withKey);
}

/** Constants of one type on adjacent lines. Within such a run, those that start with the same word stand apart. */
function runsOf(constants: readonly CodeSymbol[]): CodeSymbol[][] {
  const runs: CodeSymbol[][] = [];
  const typeOf = ({ owner, value }: CodeSymbol) => `${owner} ${value?.startsWith('"')}`;
  for (const constant of constants) {
    const last = runs.at(-1)?.at(-1);
    if (last && constant.line <= last.endLine + 1 && typeOf(last) === typeOf(constant)) runs.at(-1)?.push(constant);
    else runs.push([constant]);
  }
  const prefixOf = ({ name }: CodeSymbol) => wordsOf(name).filter((word) => word !== "k")[0] ?? "";
  return runs.flatMap((run) => {
    const sharing = indexBy(run, (constant) => [prefixOf(constant)]);
    return groups(run, (constant) => (sharing(prefixOf(constant)).length > 1 ? prefixOf(constant) : ""));
  });
}

export function familiesOf(graph: CodeGraph): Family[] {
  return graph.code.flatMap((file) => {
    const ofKind = (wanted: string) => graph.outlines.get(file)?.symbols.filter(({ kind }) => kind === wanted) ?? [];
    return [...groups(ofKind("member"), ({ owner = "" }) => owner), ...runsOf(ofKind("constant"))]
      .filter((members) => members.length > 1)
      .map((members) => ({ file, owner: members[0]?.owner, members }));
  });
}
