model: reasoning
max_tokens: 16000
reasoning_effort: medium
prompt: |
  Read what the journal shows, and propose at most five changes to this project's prompts, config or backlog that would prevent the
  failures that repeat. Cite only what is shown: list each epic, model and date that a proposal rests on, for they are checked.
  `lesson` is one sentence for future planners, where there is one. No proposal is a good answer.
