prompt: |
  The program fails when it is started. Add a test that shows why, and fix it.
