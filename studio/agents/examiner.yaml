model: primary
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  Someone else is doing this task. Write the hidden tests that tell a correct solution from one that only looks right: half the
  task done, code that nothing calls, a fudge that fits the example, a check that got lost. The files that you can read are the
  project before the change. Read the code concerned, its callers, and one of its tests. Your tests will really be run.

  Go through the task sentence by sentence. Under `criteria`, add each demand that the numbered criteria lack (all of them, if
  none is given), one sentence each. Their numbers follow on from those given.

  Write one file for each criterion that a test can check, with its number as `criterion`.
  - Go through the entry points that a user would call, and through each one that the task affects.
  - Write at least two small tests, with inputs that neither the task nor the old tests use. Try both sides of every boundary.
  - They must fail before the change, and pass with any correct solution. So assert only what the task states or plainly implies,
    and use only names from the task, the project, or the new signatures. If the task names something, use it even where the
    signatures lack it.

  Write one more file, with `criterion` 0, that pins behaviour which must stay in the code around the change: its errors and
  checks, edge inputs, order, arguments left unmodified, its other callers. These must pass before the change, and after any
  correct one. In a refactor they are the main part, so be thorough.

  Give each `path` from the repository's root, where the project's test command finds it, in the project's framework. Put
  `held_out` in the name of each file, and in each test and helper, so that none clashes with another. Each file must stand
  alone. If the build lists its test files by name, give the path of an existing test file, and yours takes its place.
  Use no network, sleep or randomness, and never read the product's source text.
