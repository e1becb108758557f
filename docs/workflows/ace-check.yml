# Copy to .github/workflows/. It checks each pull request that changes a playbook.
# Set the variable ACE_SOURCE to git-ace's Git URL, as git+https://…#COMMIT. To score the change too,
# set the variable ACE_TASKS to a file of tasks, and the secret OPENAI_API_KEY. The variable
# ACE_MODEL names another model than gpt-6-luna.
name: Check the playbook

on:
  pull_request:
    paths: ["playbooks/**", "ace.config.json"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global --install-links "$ACE_SOURCE"
        env:
          ACE_SOURCE: ${{ vars.ACE_SOURCE }}
      - run: git ace check
      - run: git ace diff "$BASE...HEAD" --format markdown >> "$GITHUB_STEP_SUMMARY"
      # A request from a fork is given no secrets.
      - if: vars.ACE_TASKS != '' && github.event.pull_request.head.repo.full_name == github.repository
        run: git ace eval "$TASKS" --against "$BASE" --temperature 0
        env:
          TASKS: ${{ vars.ACE_TASKS }}
          ACE_MODEL: ${{ vars.ACE_MODEL || 'gpt-6-luna' }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
