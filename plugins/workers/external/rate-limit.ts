import { z } from "zod";

export const RateLimit = z
  .object({
    agent: z.string(),
    status: z.string(),
    window: z.string().optional(),
    used: z.number().optional().describe("The share of the window that is used up, from 0 to 1."),
    resets_at: z.string().optional(),
  })
  .describe("An external agent reported the state of its usage limit.");
export type RateLimit = z.infer<typeof RateLimit>;
