import type { GraphAdapter, Language } from "#syntax";
import { allLanguages } from "#syntax";

/** The graph adapters of the languages that have one, by the language's name. */
export async function loadAdapters(): Promise<Map<string, GraphAdapter>> {
  const load = async ({ name, graph }: Language): Promise<[string, GraphAdapter][]> =>
    graph ? [[name, (await import(graph)).default]] : [];
  const entries = await Promise.all(allLanguages().map(load));
  return new Map(entries.flat());
}
