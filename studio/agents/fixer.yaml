extends: worker
prompt: |
  The work in your files is finished, except for the build, lint, type or format errors below. Fix those, and nothing else.
  Don't change behaviour, weaken a test or silence a tool. Run the failing command to see that it passes.
