import { posix } from "node:path";
import type { Examination, Forge, NotChecked } from "forge-agent";
import type { MarkedChange } from "#shared";
import { changedCode, someOf } from "#shared";

/** How code generators sign their output. */
const GENERATED = /@generated\b|\bgenerated\b.*\bdo not (edit|modify)\b/i;
const HEADER_LENGTH = 1000;

export interface MarkedCode extends MarkedChange {
  notChecked: NotChecked[];
}

async function mark(forge: Forge, { project, change, toolchain, reading }: Examination): Promise<MarkedCode> {
  const files = changedCode(toolchain, change).filter(({ changedLines }) => changedLines.length > 0);
  const generated = files
    .filter(
      ({ path, after }) =>
        forge.isGenerated(posix.join(project, path)) || GENERATED.test(after?.slice(0, HEADER_LENGTH) ?? ""),
    )
    .map(({ path }) => path);
  const paths = files.map(({ path }) => path).filter((path) => !generated.includes(path));
  const marked = paths.length > 0 ? await toolchain.markers?.(change, paths, reading) : undefined;

  const skipped = (some: string[], why: string) =>
    some.length > 0 ? [{ what: `execution of ${someOf(some, 3)}`, why }] : [];
  const unsupported = paths.filter((path) => !marked?.files.includes(path));
  return {
    ...(marked ?? { files: [], markers: [], edits: {}, stubs: {} }),
    notChecked: [...skipped(generated, "it is generated"), ...skipped(unsupported, "Forge can't add markers to it")],
  };
}

/** The project's changed code with markers in it. Both steps that use it get the same. */
export const markedCode = (forge: Forge, examination: Examination): Promise<MarkedCode> =>
  examination.shared("marked-code", () => mark(forge, examination));
