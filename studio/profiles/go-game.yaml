description: A game in Go, whose packages share rules and constants
extends: standard
config:
  project:
    language: go
    generated: ["**/*_string.go", "assets/**"]
  verification:
    steps:
      - { name: tidy, run: go mod tidy -diff, files: ["**/*.go", go.mod, go.sum] }
guidance: |
  Keep the rules of the game apart from drawing and input, so that tests can run them with no window.
  Pass in the clock and the source of random numbers: one seed must give one game.
  Declare each shared constant once, and import it.
