/**
 * Names for the `stage` of a tap, by hook. Taps run from the lowest stage to the highest, and a tap with no stage has 0.
 * Each name is the stage at which a built-in plugin runs. Your tap at the same stage runs just after that plugin's.
 */
export const STAGE = {
  /** Before every built-in tap of any hook, except `next.retry`. */
  first: -500,
  plan: {
    /** Gathers context, before any model plans. */
    context: -100,
    /** The architect writes its design notes. */
    architect: -10,
    /** The last chance to supply subtasks in place of the decomposer. */
    beforeDecomposer: -5,
    /** The decomposer splits the epic into subtasks. */
    decomposer: 0,
    /** The intake record is completed. */
    intake: 5,
    /** There are subtasks, which the validator has not checked yet. */
    beforeValidator: 20,
    /** The validator checks the subtasks, and has a faulty plan made again. */
    validator: 50,
    /** The plan is exactly as the validator accepted it. */
    validated: 55,
    /** Adds to the accepted plan. */
    afterValidator: 60,
  },
  next: {
    /** The retry policy proposes a step, which later taps may replace. */
    retry: -1000,
    /** Skips a subtask that is no longer needed. */
    skip: -20,
    /** The sketcher outlines a subtask before it is attempted. */
    sketcher: -10,
    /** The recovery advisor decides what follows a failed merge. */
    recovery: 10,
    /** An attempt becomes several competing attempts. */
    bestOfN: 20,
    /** Stops an epic whose red-team findings were not fixed. */
    redTeam: 30,
  },
  prompt: {
    /** Sections added so far are trimmed to fit the decomposer's prompt. */
    trim: 900,
    /** The project's instruction files are added. */
    instructions: 950,
    /** The role's own prompt and the task are put around all other sections. */
    role: 1000,
  },
  select: {
    /** Drops the epics that have a pull request, or that failed in another clone. */
    pullRequests: -20,
    /** Drops every epic once too many have failed. */
    circuitBreaker: -10,
    /** Moves the user's priority epics to the front. */
    priority: 10,
  },
  conclude: {
    /** Held-out tests run. No model is asked about a change that an earlier step has failed. */
    heldOut: 50,
    /** The worker's claim is compared with what the other steps found. */
    claim: 100,
  },
  merge: {
    /** Fast-forwards the target branch, if no earlier tap delivered the change. */
    local: 100,
  },
  learn: {
    /** Old logs and attempts are deleted. */
    retention: 100,
  },
} as const;
