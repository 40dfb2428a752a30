import { clip } from "forge-agent";
import { codeFence, type HostComment } from "forge-agent/api";
import { sanitizeLine, sanitizeText } from "#shared";

const MAX_COMMENT_LENGTH = 6000;

/**
 * Words a comment for an agent. It is fenced, so that it can't pose as another part of the prompt. Its id tells a
 * second comment with the same words from the first one, read again after a crash.
 */
export function quoteComment({ id, body, file, line }: HostComment): string {
  const place = file ? ` on ${JSON.stringify(sanitizeLine(file))}${line ? `, line ${line}` : ""}` : "";
  return `A maintainer commented${place} (comment ${sanitizeLine(id)}):\n${codeFence(clip(sanitizeText(body).trim(), MAX_COMMENT_LENGTH))}`;
}
