# Works the backlog each night, opens a pull request for each proven epic, and revises those that are open.
# Copy it to .github/workflows/, commit `delivery: pr` and `approval: { mode: auto }` in studio/config.yaml,
# set the repository variables FORGE_GIT_URL and FORGE_MODEL, and add your provider's key as a secret.
name: Forge nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write
  issues: write
  checks: read
  statuses: read
  actions: read

concurrency:
  group: forge-nightly

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v5
        with:
          # Landed epics are known by their trailers, anywhere in the history.
          fetch-depth: 0
          # The agent can read the checkout, and must find no token there.
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - name: Install Forge
        working-directory: ${{ runner.temp }}
        env:
          FORGE_GIT_URL: ${{ vars.FORGE_GIT_URL }}
          FORGE_GIT_REF: ${{ vars.FORGE_GIT_REF || 'HEAD' }}
        run: |
          git init --quiet forge && cd forge
          git fetch --depth 1 -- "${FORGE_GIT_URL:?Set the repository variable FORGE_GIT_URL}" "$FORGE_GIT_REF"
          git checkout --quiet FETCH_HEAD
          npm ci
          mkdir bin && ln -s "$PWD/dist/studio/cli/bin.js" bin/forge
          echo "$PWD/bin" >> "$GITHUB_PATH"

      # Install here what the project's tests need.

      - name: Set up the sandbox
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          # The runner is thrown away after this job.
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0

      - name: Work the backlog
        env:
          # The config is the default branch's own, and `delivery: pr` acts outside the sandbox.
          FORGE_ALLOW_CONFIG: "1"
          FORGE_MODEL: ${{ vars.FORGE_MODEL }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # A pull request that is opened with the job's own token doesn't start your other workflows by itself.
          GITHUB_TOKEN: ${{ secrets.FORGE_GITHUB_TOKEN || github.token }}
        run: |
          gh auth setup-git
          forge run --once --until 5h --allow-escalated

      - name: Sum up the night
        if: ${{ !cancelled() }}
        run: forge report | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
