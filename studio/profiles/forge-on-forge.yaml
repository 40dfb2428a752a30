description: Forge at work on its own repository
extends: strict
config:
  project:
    language: typescript
  approval:
    mode: manual
  concurrency:
    max_test_runs: 1
guidance: |
  Plugins return claims; only the kernel checks them and writes outcomes. The kernel names no language, provider or agent.
  A built-in plugin imports only the package's entries, never a file of another folder, and loads heavy libraries when first used.
  Read source through syntax trees, never regular expressions.
  Tests use real git repositories and real runners, script only the model, and assert no time.
  Tests run the built package, so run `npm run build` after each edit. The whole suite is slow, and the proof runs it:
  run only your own files, with `npx vitest run --config test/vitest.config.ts PATH`.
  Format with `npm run format`. After changing a command, config key, event or plugin description, run `npm run docs`.
