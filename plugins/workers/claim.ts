import { clip, type WorkerReport } from "forge-agent";
import { Claim } from "#kernel";
import { parseReply } from "#shared";

const SUMMARY_CHARACTERS = 2000;

/** What follows a verdict, and not an adjective as in "Blocked users" or "Partial refunds". */
const ENDS = String.raw`\s*(?:$|[:;,.!(—–]|-+\s)`;
const BECAUSE = String.raw`${ENDS}| (?:by(?! default)|on|because|since|as|until|due|for now|only|but|so far)\b`;
const SUBJECT = "(?:i am|i['’]m|we are|we['’]re|(?:this|(?:this |the )?(?:sub)?task|the work) is)";
const ADVERB = "(?:(?:currently|still|now|only) )?";
const LEAD = `^(?:(?:sorry|unfortunately),? )?(?:(?:final )?(?:status|result|outcome)(?: ?[:=—–-] ?| ))?`;
const PART = "(?:work|progress|completion|implementation|result|success|fix|solution)";
const PARTLY = "(?:partially|partly) (?:done|completed?|implemented|fixed|finished)";

const OPENINGS = Object.entries({
  blocked: String.raw`(?:${SUBJECT} ${ADVERB}blocked\b|(?:task )?blocked(?!: (?:none|no|nothing)\.?$)(?:${BECAUSE}))`,
  partial: String.raw`(?:${SUBJECT} )?${ADVERB}(?:partial(?:${BECAUSE})|(?:partial ${PART}|${PARTLY})(?:${BECAUSE}| (?:of|for|the)\b))`,
}).map(([status, words]) => ({ status: status as Claim["status"], pattern: new RegExp(LEAD + words, "i") }));

/** The verdict that a reply opens with, or gives on a "Status:" line of its own outside code. */
function statusInProse(text: string): Claim["status"] | undefined {
  const linesOf = (some: string) =>
    some
      .split("\n")
      .map((line) => line.replace(/^\s*```\w*\s*$|[*_`"]/g, "").replace(/^[^\p{L}]+/u, ""))
      .map((line) => line.replace(/\s+/g, " ").trim())
      .filter(Boolean);
  const opening = linesOf(text).find((line) => !/^(status|result|outcome|summary):?$/i.test(line)) ?? "";
  const labelled = linesOf(text.replace(/```[\s\S]*?```/g, "")).filter((line) => /^(final )?status:/i.test(line));
  return OPENINGS.find(({ pattern }) => [opening, ...labelled].some((line) => pattern.test(line)))?.status;
}

function parseClaim(reply: string): Claim {
  const { text, values } = parseReply(reply);
  const bare = text.replace(/```\w*/g, "").trim();
  const summary = clip(text.trim(), SUMMARY_CHARACTERS);
  const stated = values.flatMap(({ value, source }) => {
    const { data } = Claim.pick({ status: true, summary: true, question: true }).safeParse(value);
    // A bare status in mid-sentence is more likely the product's own data.
    const standsOut = bare.startsWith(source.trim()) || bare.endsWith(source.trim());
    return data && (data.summary || data.question || standsOut) ? { ...data, summary: data.summary ?? summary } : [];
  });
  const last = stated.at(-1);
  if (last && last.status !== "done") return last;
  const status = statusInProse(text);
  return status ? { status, summary } : (last ?? { status: "done", summary });
}

const NO_CLAIM = { refused: "The model refused to continue.", empty_reply: "The model's replies were empty." };
/** A model that declines in words alone, with no stop reason that says so. */
const DECLINES =
  /^(?:(?:i['’]m |i am )?sorry,? (?:but )?)?i(?: can['’]t| cannot| won['’]t| am unable to|['’]m (?:unable|not able) to) (?:help|assist|comply)\b[^\n]*$/i;

/** A refusal or an empty reply says nothing about the work, so it counts as no claim at all. */
export const noClaim = (why: keyof typeof NO_CLAIM, reply = ""): WorkerReport => ({
  status: "partial",
  no_claim: { code: `model_${why}`, message: `${NO_CLAIM[why]} ${clip(reply.trim(), 500)}`.trim() },
});

/**
 * A worker's claim, from its completion.json and its last reply. If either admits a problem, the claim is not
 * `done`.
 */
export function finalClaim(written: WorkerReport | undefined, reply: string): WorkerReport {
  if (written?.status === "blocked" || written?.status === "partial") return written;
  const words = parseReply(reply).text.trim();
  if (!words) return written ?? noClaim("empty_reply");
  if (DECLINES.test(words)) return written ?? noClaim("refused", words);
  const fromReply = parseClaim(reply);
  return fromReply.status === "done" ? (written ?? fromReply) : fromReply;
}
