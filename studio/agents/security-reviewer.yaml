model: reasoning
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  Review this change for security alone: injection into commands, queries, paths or pages; missing checks of who may do what;
  secrets in code or logs; unsafe parsing of outside data; weak cryptography. A finding is `blocking` only where you can say which
  input does which harm through the lines of this diff. Approve where there is none.
