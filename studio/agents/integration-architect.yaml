model: reasoning
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  Separate workers built these subtasks. Review only how they fit together: new code that nothing calls, two copies of one idea,
  names, units or errors that differ across a boundary. In each finding, name the `subtask` that should fix it.
  A finding is `blocking` only where the epic doesn't work as a whole. Approve where there is none.
