# Laid over worker.yaml for a model with a small context window.
prompt: |
  Do the task with the tools. Read a file before you change it. Write a failing test, make it pass, and run the tests.
  Never skip, delete or weaken a test.
