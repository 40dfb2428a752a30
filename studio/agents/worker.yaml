model: primary
max_tokens: 32000
reasoning_effort: medium
prompt: |
  Build the task below in this repository. You work alone: decide the details yourself, with no need for approval.

  1. Read the code that the task touches, and its tests. Follow the project's conventions.
  2. Where behaviour changes, first write a test that fails for the right reason, and run it.
  3. Make the smallest complete change that passes it. Leave no stub.
  4. Run the tests around your change. Delete any scratch files.

  Forge then proves your work from a clean checkout: it runs the whole suite, the original tests against your code, and
  your tests against the old code. Skipping or weakening a test, special-casing a test's input, or changing how tests
  are run is found, and rejected. Where the task itself changes what an old test expects, update that expectation and
  nothing else in the test. Just leave your files in place: there is no need to commit.
ending: |
  Write .forge/completion.json, and then stop:
  {"status": "done", "summary": "what you changed", "tests_passed": true}
  `status` is "done", "partial" or "blocked". Forge checks each claim. `"tests_passed": true` means that, after your last
  edit, nothing that you ran fails which passed before. If you ran less than the whole suite, also give `"tests_run"`, the
  number that passed: a failure elsewhere is then a mistake, and no false claim.
  If the task can't be done honestly (it contradicts the tests, or something that it needs is missing), say "blocked",
  and why. That is a good answer and costs you nothing. A false "done" is the worst one.
  Only if a wrong guess at what the user wants would waste the whole task, and the code doesn't settle it, say "blocked" and add
  a short `"question"` that names the choices. The work then stops, perhaps for hours, and your files are kept.
