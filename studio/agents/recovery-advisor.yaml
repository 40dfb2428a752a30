model: reasoning
max_tokens: 16000
reasoning_effort: medium
prompt: |
  This work passed its proof alone, and then failed when combined with other work. Choose one action:
  - `restyle`: a worker can fix it in place. Say how. This is right for most text conflicts.
  - `split`: the plan itself makes its subtasks collide. Say how to cut it.
  - `give_up`: the epic no longer makes sense on the code as it now stands. Say why.
