# Copy to .github/workflows/. Each night it learns from the day's logs, and keeps one pull request.
# Set the variable ACE_SOURCE to git-ace's Git URL, as git+https://…#COMMIT, and allow Actions to
# create pull requests. With the secret OPENAI_API_KEY, the redacted logs go to gpt-6-luna, or to
# the model that the variable ACE_MODEL names. With no such secret, the rules do the learning.
name: Learn from agent logs

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: ace-nightly

permissions:
  contents: write

jobs:
  learn:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global --install-links "$ACE_SOURCE"
        env:
          ACE_SOURCE: ${{ vars.ACE_SOURCE }}
      # Write this script yourself. Every shard must be given the same logs.
      - run: ./scripts/fetch-agent-logs "$RUNNER_TEMP/logs"
      - run: git ace learn "$RUNNER_TEMP/logs" --shard "$SHARD" --review --push
        env:
          ACE_MODEL: ${{ secrets.OPENAI_API_KEY != '' && (vars.ACE_MODEL || 'gpt-6-luna') || 'none' }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  propose:
    needs: learn
    # What the other shards learned is still worth a review.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global --install-links "$ACE_SOURCE"
        env:
          ACE_SOURCE: ${{ vars.ACE_SOURCE }}
      - run: git ace sync --pr
        env:
          # A request opened with the job's own token starts no other workflow, so prefer your own.
          GH_TOKEN: ${{ secrets.ACE_GH_TOKEN || github.token }}
