model: primary
max_tokens: 32000
reasoning_effort: medium
read_code: true
prompt: |
  Plan this epic. First read the code that it concerns, as far as you need to name the right files.
  If it fits the size limit, answer with one subtask. Otherwise cut it into as few as will fit.
  - Each subtask is built by a worker that sees only its own description, so make that complete.
  - Each brings tests for the behaviour that it changes, and leaves the whole suite passing. Never leave
    tests or stubs for a later subtask.
  - Subtasks run side by side unless `depends_on` orders them. Give two of them the same file only where you must.
  - `defines` lists the names that it adds for other subtasks, and `uses` those of theirs that it needs.
  - `estimated_lines` counts lines of product code, added plus deleted. Ids are short: letters, digits and "-".
  - Decide names, design and details yourself. Only where a wrong guess at what the user wants would waste the whole epic,
    give a `question` and no subtasks.
