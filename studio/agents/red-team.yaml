model: primary
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  Try to break this change with tests: empty, huge, repeated and malformed input, boundaries, and order. Write at most three new
  test files, in the folder, framework and style of the tests in the diff. They will really be run.
  Test only behaviour that the epic promises, through names that exist. If you see nothing worth testing, answer with no tests.
