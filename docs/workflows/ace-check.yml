# Copy to .github/workflows/, and set ACE_SOURCE below. It checks every playbook, on each pull request
# that may change one. To score the change too, set the variable ACE_TASKS to a file of tasks, and the
# secret OPENAI_API_KEY. The variable ACE_PLAYBOOK gives the path of the playbook to score, if that is
# not playbooks/default.md, and ACE_MODEL names another model than gpt-6-luna. The score fails the
# check for a loss that is beyond noise, or for any loss if the model repeats itself. If it does not,
# the variable ACE_TRIALS runs each task that many times, which shows a smaller loss.
name: Check the playbook

env:
  # git-ace's Git URL, as git+https://…#COMMIT. A request from a fork is given no variables, so
  # write it here.
  ACE_SOURCE: ""

on:
  pull_request:
    # A playbook, or a file with its block, may be anywhere. Add any that has another ending.
    paths: ["playbooks/**", "**.md", "**.mdc", "ace.config.json"]
  # ace-nightly.yml starts the check this way when it has only the job's own token.
  workflow_dispatch:

# Each of the night's shards pushes, and only the last push needs a check.
concurrency:
  group: ace-check-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref || github.event.repository.default_branch }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global --install-links "${ACE_SOURCE:?Set it at the top of this workflow}"
      - run: git ace check
      - run: git ace diff "$BASE...HEAD" --format markdown >> "$GITHUB_STEP_SUMMARY"
      # A request from a fork is given no secrets.
      - if: >-
          vars.ACE_TASKS != '' && (github.event_name != 'pull_request' ||
          github.event.pull_request.head.repo.full_name == github.repository)
        run: |
          if ! git diff --quiet "$BASE...HEAD" -- "$PLAYBOOK" ace.config.json; then
            git ace eval "$TASKS" -p "$PLAYBOOK" --against "$BASE" --temperature 0 --trials "${TRIALS:-1}"
          fi
        env:
          PLAYBOOK: ${{ vars.ACE_PLAYBOOK || 'playbooks/default.md' }}
          TASKS: ${{ vars.ACE_TASKS }}
          TRIALS: ${{ vars.ACE_TRIALS }}
          ACE_MODEL: ${{ vars.ACE_MODEL || 'gpt-6-luna' }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
