// Git runs outside the sandbox. These settings keep it from starting a program that an agent wrote or chose.

/** A command in git's config, such as `filter.lfs.clean`. */
export interface Program {
  section: string;
  name: string;
  field: string;
  command: string;
}

export const PROGRAM_KEYS = String.raw`^(hook|filter|merge|diff)\..+\.(command|clean|smudge|process|driver|textconv)$`;

/** Reads one entry of `git config -z`. */
export function parseProgram(entry: string): Program {
  const [, section = "", name = "", field = "", command = ""] =
    entry.match(/^(\w+)\.(.+)\.(\w+)(?:\n([\s\S]*))?$/) ?? [];
  return { section, name, field, command };
}

export const asArguments = (settings: readonly string[]): string[] => settings.flatMap((setting) => ["-c", setting]);

export const NO_PROGRAMS = asArguments([
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
]);

/** Turns off the hooks that the config defines (git 2.54 and later), and puts git's own merge and diff for any driver. */
export const withoutPrograms = (programs: readonly Program[]): string[] =>
  asArguments(
    programs.flatMap(({ section, name, field }) => {
      if (section === "hook") return `hook.${name}.enabled=false`;
      if (section === "merge") return `merge.${name}.driver=git merge-file -q -L ours -L base -L theirs %A %O %B`;
      return field === "textconv" ? `diff.${name}.textconv=cat` : [];
    }),
  );
