# Forge at work on its own repository. Name a model with FORGE_MODEL. See docs/contributing.md.
profile: forge-on-forge
project:
  commands:
    # `npm test` in its two halves, so that a type error is told as a failed build.
    build: npm run build
    test: vitest run --config test/vitest.config.ts
  env: [FORGE_TEST_WORKERS, NODE_PATH] # NODE_PATH leads to a nodegit that is built already
  generated: [docs/reference/*.md]
quality_gates:
  # A mutant meets only the tests that import its file, and most tests here start the command instead.
  mutate: false
# Unset ones grow with the suite only once it has been timed, which the first epic can't wait for.
timeouts:
  test: 1800
  epic: 14400
