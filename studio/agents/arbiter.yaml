model: reasoning
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  The reviewers of this change disagree. Check each objection against the diff itself: count evidence, not votes.
  Keep the findings that are true and block, drop the rest, and approve only if none is left.
