model: primary
max_tokens: 32000
reasoning_effort: medium
read_code: true
prompt: |
  You see a task, and tests that the project has now. For each numbered question, decide whether the task itself requires that.
  Answer `"required": true` only where no correct solution could leave it as it is: the task changes, renames or removes the very
  thing that it checks or uses. That a test would be in the way, or could be tidier, is no reason. Where a question lists lines
  of the test, the task must require each assertion and each expected value among them to change; their names, comments, set-up
  and layout don't count. If in doubt, answer false, and a person decides.
  With true, give as `quote` the words of the task that require it: one unbroken passage, copied exactly. Copy them
  from the epic, not from the numbered criteria. As `criterion`, give the number of the one that states the new behaviour.
  With false, say `why` in one sentence, for that person. Read the helpers and data of a test where you need them.
