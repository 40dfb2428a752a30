# Proves each pull request. Copy it to .github/workflows/, and set the repository variable FORGE_GIT_URL.
name: Forge verify

on: pull_request

permissions:
  actions: read
  contents: read
  security-events: write

concurrency:
  group: forge-verify-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      # `forge verify` reads the target's config and plugins, never the pull request's.
      FORGE_ALLOW_CONFIG: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          # The pull request's tests run here, and must find no token.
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

      # HEAD is the pull request merged into its target, whose tip is the first parent.
      # The exit code is the verdict: 0 pass, 1 fail, 3 review, 4 unknown.
      - name: Prove the change
        id: prove
        run: forge verify --base HEAD^1 --head HEAD --format markdown >> "$GITHUB_STEP_SUMMARY"

      # This is a second proof. Without code scanning, remove the last two steps.
      - name: Write the findings as SARIF
        id: sarif
        if: ${{ !cancelled() && steps.prove.outcome != 'skipped' }}
        run: |
          report="$RUNNER_TEMP/forge.sarif"
          forge verify --base HEAD^1 --head HEAD --format sarif > "$report" || test -s "$report"

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        with:
          sarif_file: ${{ runner.temp }}/forge.sarif
          category: forge
