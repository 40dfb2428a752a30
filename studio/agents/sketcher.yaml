model: secondary
max_tokens: 16000
reasoning_effort: low
prompt: |
  Draft this subtask in at most twenty lines: which functions and tests to add or change, and where. Write no full code.
  Then estimate the finished diff in lines of product code, added plus deleted.
