import type { Plugin } from "forge-agent";
import { z } from "zod";
import { OpinionSchema } from "./opinion.js";
import { buildReviewPrompt } from "./review-prompt.js";

export default {
  name: "arbiter",
  apiVersion: 1,
  description: "Decides where the reviewers of a panel disagree.",
  needs: ["models"],
  apply(forge) {
    forge.addEvent(
      "reviewer_disagreement_arbitrated",
      z
        .object({ approvals: z.number(), objections: z.number(), approve: z.boolean() })
        .describe("The arbiter settled a split panel."),
    );
    forge.provide("arbiter", () => async (proven, opinions, context) => {
      const { prompt } = await buildReviewPrompt(forge, proven, {
        title: "The reviewers' opinions",
        text: opinions.map((one) => JSON.stringify(one)).join("\n"),
      });
      const ruling = await (await forge.use("models")).ask({ role: "arbiter", prompt, schema: OpinionSchema }, context);
      const approvals = opinions.filter(({ approve }) => approve).length;
      if (ruling)
        context.emit({
          type: "reviewer_disagreement_arbitrated",
          approvals,
          objections: opinions.length - approvals,
          approve: ruling.approve,
        });
      return ruling;
    });
  },
} satisfies Plugin;
