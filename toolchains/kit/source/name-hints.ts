// What the name of a file or folder suggests about whose it is.
import { posix } from "node:path";
import { languageOf } from "../syntax.js";

export const TESTS = /^(tests?|__\w+__)$/i;
const SUPPORT =
  /^(fixtures?|testing|test(ing)?[-_.]?(data|utils?|helpers?|support|fixtures?|resources|files|cases|lib))$/i;
const DATA =
  /(^|[._-])(fixtures?|goldens?|expected|want|approved|baselines?|snap(shots?)?|(test)?(cases|vectors))([._-]|$)/i;
/** What uses the tests' helpers without making them the product's. */
export const TOOLING =
  /(^|\/)(scripts?|tools?|docs?|examples?|bench(es|marks?)?|\.[^/]+)\/|\.(stories|config|bench)\.\w+$/;

/** The file or folder whose name suggests a role. All that is in a folder shares its role. */
export interface Unit {
  name: string;
  holds(path: string): boolean;
}

/** The outermost folder of a path, or else its file, that `suggests` a role. */
export function unitOf(path: string, suggests: (name: string, sample: string) => boolean): Unit | undefined {
  const { dir, ext } = posix.parse(path);
  const folders = dir.split("/").filter(Boolean);
  for (const [index, folder] of folders.entries()) {
    const prefix = `${folders.slice(0, index + 1).join("/")}/`;
    if (suggests(folder, `${prefix}any${ext}`)) return { name: folder, holds: (other) => other.startsWith(prefix) };
  }
  return suggests(fileUnit(path).name, path) ? fileUnit(path) : undefined;
}

/** The unit that makes a file look like a helper or data of the tests. */
export const supportOf = (path: string): Unit | undefined =>
  /(^|\/)src\/main\//.test(path)
    ? undefined
    : unitOf(path, (name) => /^tests?$/i.test(name) || SUPPORT.test(name) || (!languageOf(path) && DATA.test(name)));

/** Whether a test file's name leaves no doubt. */
export const isClearlyTestFile = (path: string): boolean =>
  /\.(snap|golden)$/.test(path) || unitOf(path, (name) => TESTS.test(name) || SUPPORT.test(name)) !== undefined;

export const fileUnit = (path: string): Unit => ({
  name: languageOf(path) ? posix.parse(path).name : posix.basename(path),
  holds: (other) => other === path,
});

/** A library may offer a module of this name to its users. */
export const mayBePublic = (path: string, { name }: Unit): boolean =>
  languageOf(path) !== undefined && /^(fixtures?|testing)$/i.test(name);

/** At a project's top, such a file is more often a manifest or a setting. */
export const mayBeData = (path: string): boolean =>
  /\.(csv|tsv|jsonl|out)$|\/.*\.(json|ya?ml|xml|txt|html)$/.test(path) && !TOOLING.test(path);

/** The name of what a test file is named after. */
export const subjectOf = (test: string): string =>
  posix.parse(test).name.replace(/^test[_-]?|[._-]?(test|spec)s?$/gi, "");
