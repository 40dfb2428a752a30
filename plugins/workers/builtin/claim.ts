import { Claim, clip } from "forge-agent";
import { readStructured } from "../../models/structured.js";
import { type ConversationResult, CUT_SHORT } from "./conversation.js";

const SUMMARY_CHARACTERS = 2000;

/** What a worker that left no completion.json has claimed by the way that it ended. */
export function impliedClaim({ ended, text }: Pick<ConversationResult, "ended" | "text">): Claim {
  if (ended !== "answered") return { status: "partial", summary: CUT_SHORT[ended] };
  // Small models put the claim in their reply. One that owns up there must not be taken for a liar.
  const said = readStructured(text, Claim.pick({ status: true, summary: true }));
  return "value" in said ? said.value : { status: "done", summary: clip(text.trim(), SUMMARY_CHARACTERS) };
}
