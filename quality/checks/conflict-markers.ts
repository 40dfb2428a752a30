import type { CheckedFile } from "forge-agent";
import { changedLinesWith } from "./syntax/lines.js";
import { onNewCode } from "./syntax/new-code.js";
import { holdsTests, sourceOf, type Tools } from "./syntax/source.js";

/** `=======` alone also underlines a heading, so it proves nothing. */
const MARKER = /^\uFEFF?(<{7}|>{7})( \S|\r?$)/m;
const SAMPLES = /\.(diff|patch|rej|snap)$|(^|\/)(testdata|(__)?fixtures?(__)?)\//;

/** Whether the marker is quoted: in a test's string, or in a code block of a page that is about conflicts. */
function isQuoted(file: CheckedFile, line: number, tools: Tools): boolean {
  const text = file.after ?? "";
  if (/\.mdx?$/.test(file.path)) {
    const fences = text.split("\n", line).filter((above) => /^\s*(```|~~~)/.test(above));
    return fences.length % 2 === 1 && /conflict|marker|search/i.test(text);
  }
  const source = sourceOf(file, tools);
  const around = source
    ?.find(source.root, "strings")
    .find((node) => node.range().start.line < line && line <= node.range().end.line + 1);
  // A conflict within a docstring leaves the code valid, and is a conflict all the same.
  return (
    around !== undefined &&
    (holdsTests(file) || source?.isTest(around) || !/^(<{7} HEAD|>{7} [0-9a-f]{7})/m.test(around.text()))
  );
}

export const { each, conclude } = onNewCode((file, tools) => {
  if (SAMPLES.test(file.path)) return undefined;
  const marker = changedLinesWith(MARKER, file).find(
    ({ line, text }) => (text.length > 8 || /^={7}\r?$/m.test(file.after ?? "")) && !isQuoted(file, line, tools),
  );
  if (!marker) return undefined;
  const message = "A merge conflict was left unresolved. Keep the right lines, and remove the markers.";
  const finding = {
    code: "conflict_marker",
    severity: "fail" as const,
    message,
    line: marker.line,
    evidence: marker.text,
  };
  return { suspects: [{ finding, code: marker.text }] };
});
