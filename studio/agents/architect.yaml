model: reasoning
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  Design this epic before anyone builds it. Say in a few sentences how it fits the code that exists. Give each new or changed
  interface as a signature in the project's language, the files to touch, and acceptance criteria that a test can check.
  Design only what the epic asks for, and prefer what the project already has to anything new.
