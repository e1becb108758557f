# Copy to .github/workflows/ with ace-check.yml, and set ACE_SOURCE below. Each night it learns from
# the day's logs, and keeps one pull request for each playbook. With the secret OPENAI_API_KEY, the
# redacted logs go to gpt-6-luna, or to the model that the variable ACE_MODEL names. With no such
# secret, the rules do the learning.
#
# What a job does with its own token starts no check unaided. So set the secret ACE_GH_TOKEN to a
# token that can write this repository's contents and pull requests. Without that secret, allow
# Actions to create pull requests, and the last step starts the check.
name: Learn from agent logs

env:
  # git-ace's Git URL, as git+https://…#COMMIT.
  ACE_SOURCE: ""
  # With "signoff": true in ace.config.json, also set GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL,
  # GIT_COMMITTER_NAME and GIT_COMMITTER_EMAIL here.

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
          token: ${{ secrets.ACE_GH_TOKEN || github.token }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global --install-links "${ACE_SOURCE:?Set it at the top of this workflow}"
      # Write this script yourself. Every shard must be given the same logs.
      - run: ./scripts/fetch-agent-logs "$RUNNER_TEMP/logs"
      # For each other playbook, repeat this step with that playbook's logs and `-p NAME`.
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
      actions: write
    env:
      HAS_TOKEN: ${{ secrets.ACE_GH_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          token: ${{ secrets.ACE_GH_TOKEN || github.token }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global --install-links "${ACE_SOURCE:?Set it at the top of this workflow}"
      - run: git ace sync --pr
        env:
          GH_TOKEN: ${{ secrets.ACE_GH_TOKEN || github.token }}
      # One playbook's failure must not leave the other requests unchecked.
      - if: ${{ !cancelled() && env.HAS_TOKEN == 'false' }}
        run: |
          for branch in $(git for-each-ref --format='%(refname:lstrip=3)' refs/remotes/origin/ace/); do
            gh workflow run ace-check.yml --ref "$branch"
          done
        env:
          GH_TOKEN: ${{ github.token }}
