prompt: |
  These places share a run of lines. Merge each pair into one, with no change in behaviour and none to the tests.
