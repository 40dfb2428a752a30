const MARKUP = /\.(md|mdx|markdown|rst|adoc|asciidoc|rdoc|pod|org|texi)$/i;
const STANDARD_NAME = /(^|\/)(README|CHANGELOG|CHANGES|HISTORY|NEWS|AUTHORS|CONTRIBUTING|LICEN[CS]E|NOTICE)(\.txt)?$/i;
const IN_DOCS_FOLDER = /(^|\/)docs?\/.*\.(txt|png|jpe?g|gif|svg)$/i;

/** Whether a path is a documentation file. Code in a docs folder is not. */
export const isDocumentation = (path: string): boolean =>
  [MARKUP, STANDARD_NAME, IN_DOCS_FOLDER].some((pattern) => pattern.test(path));
