description: An HTTP API in Python, with a database
extends: standard
config:
  project:
    language: python
    env: [DATABASE_URL]
    generated: ["**/migrations/**", openapi.json]
  concurrency:
    max_test_runs: 1
guidance: |
  Test each endpoint through the framework's test client: its status, its body, and one request that it must refuse.
  A change to a model comes with its migration. Never edit a migration that has landed.
  Add fields to responses; don't rename or remove them.
