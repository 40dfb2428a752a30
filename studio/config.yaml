# Forge at work on its own repository. Name a model with FORGE_MODEL.
profile: forge-on-forge
project:
  generated: [docs/reference/*.md]
timeouts:
  test: 1800
