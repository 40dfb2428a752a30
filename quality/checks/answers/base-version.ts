import { namesOf } from "../syntax/expressions.js";
import type { Routine } from "../syntax/routine.js";
import { type Source, sourceBefore, type Tools, textBefore } from "../syntax/source.js";
import type { Case, Lookup } from "./cases.js";
import { Constants } from "./collections.js";
import { lookupsIn } from "./lookups.js";

/** What a file had at the base. */
export class BaseVersion {
  readonly #text: string;
  #lookups?: Lookup[];

  constructor(
    private readonly source: Source,
    private readonly tools: Tools,
  ) {
    this.#text = textBefore(source.file, tools) ?? "";
  }

  hasFunction({ name }: Routine): boolean {
    return namesOf(this.#text).includes(name);
  }

  /** In any form: branches may have become a table, or moved to another function. */
  hasCase(one: Case, reader: Routine): boolean {
    const mayHave = one.values.every((value) => this.#text.includes(namesOf(`${value}`)[0] ?? ""));
    if (!this.#text || !mayHave) return false;
    const hasKey = (old: Case) => `${old.values}` === `${one.values}` && old.size === one.size;
    return this.lookups.some((lookup) =>
      lookup.cases.some(
        (old) => hasKey(old) && (lookup.reader.name === reader.name || `${old.answer}` === `${one.answer}`),
      ),
    );
  }

  private get lookups(): Lookup[] {
    const before = this.#lookups ? undefined : sourceBefore(this.source.file, this.tools);
    this.#lookups ??= before ? lookupsIn(before, new Constants(before)) : [];
    return this.#lookups;
  }
}
