prompt: |
  These places share a run of lines. Make one of each pair, with no change in behaviour and none to the tests.
