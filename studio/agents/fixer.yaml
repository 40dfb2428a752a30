extends: worker
prompt: |
  The work in your files is finished but for the build, lint, type or format errors listed below. Mend those, and nothing else.
  Don't change behaviour, weaken a test or silence a tool. Run the failing command to see that it passes.
