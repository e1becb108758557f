import { expect, test } from "vitest";
import { areOpposites, oppositePairs } from "../../src/playbook/opposites.js";
import { bullet } from "../support/runs.js";

const asBullet = (given) => (typeof given === "string" ? bullet("a-1", given) : given);
const both = (a, b) => [
  areOpposites(asBullet(a), asBullet(b)),
  oppositePairs([b, a].map(asBullet), 2).length === 1,
];
const under = (section, text) => bullet("a-1", text, { section });

test.each([
  ["Run `pnpm install`, not `npm install`.", "Run `npm install`, not `pnpm install`."],
  ["Use pnpm, not npm.", "Use npm instead of pnpm."],
  ["Prefer tabs over spaces.", "Use spaces rather than tabs."],
  ["Indent with tabs, not spaces.", "Indent with spaces, not tabs."],
  ["Use `a` instead of `b` for dates.", "Use `b` for dates, not `a`."],
  ["Always squash commits before merging.", "Never squash commits before merging."],
  ["Cache the session token.", "Don't cache the session token, because it expires."],
  ["IMPORTANT: you must sign commits.", "You must not sign commits."],
  ["On Windows, use `py`, not `python`.", "On Windows, use `python`, not `py`."],
  ["Use pnpm. Never run `npm install`.", "Install packages with `npm install`."],
  ["Run the tests with `bun test <path>`.", '`bun test` fails here with "unknown command".'],
  ["Run `npm run lint` before you commit.", '`npm lint` keeps failing here with "no config".'],
  ["Search with `rg -n`.", '`rg` fails here with "command not found".'],
  [
    'Run `python3 <path>`, not `python <path>`, which fails with "python: command not found".',
    'Run `python <path>`, not `python3 <path>`, which fails with "python3: command not found".',
  ],
  [
    'When calling `get`, pass `id`, not `key`: otherwise it fails with "no id".',
    'When calling `get`, pass `key`, not `id`: otherwise it fails with "no key".',
  ],
  [under("Don't", "Commit the lock file."), "Always commit the lock file."],
])("%j opposes %j", (a, b) => expect(both(a, b)).toEqual([true, true]));

test.each([
  ["On Windows, run `py`, not `python3`.", "On Linux, run `python3`, not `py`."],
  ["On Windows, run `py`, not `python3`.", "Run `python3`, not `py`."],
  ["In `web/`, run `npm test`, not `pnpm test`.", "Run `pnpm test`, not `npm test`."],
  ["In `web/` run `npm test`, not `pnpm test`.", "In `api/` run `pnpm test`, not `npm test`."],
  ["Run `npm test` in `web/`.", '`npm test` fails here with "no script".'],
  ["Run `npm ci`, not `pnpm i`, in CI.", "Run `pnpm i`, not `npm ci`."],
  ["Run `py`, not `python3` (Windows).", "Run `python3`, not `py`."],
  ["Run `py`, not `python3`, which fails on Windows.", "Run `python3`, not `py`."],
  ["Windows: use `py`, not `python3`.", "Linux: use `python3`, not `py`."],
  ["The old service differs. Use `npm`, not `pnpm`.", "Use `pnpm`, not `npm`."],
  ["Use `npm`, not `pnpm`. This applies only in `web/`.", "Use `pnpm`, not `npm`."],
  ["Always lint before pushing.", "Never lint after pushing."],
  ["Always run `make`.", "Never run `make` without `-j`."],
  ["Always commit the lock file.", "Never forget to commit the lock file."],
  ["Run `pnpm test`, not `npm test`.", "Run `pnpm test`, not `yarn test`."],
  ["Run `pytest -q`, not `pytest`.", "Run the tests with `pytest -q`."],
  ["Always do the following: lint.", "Never do the following: push."],
  [
    under("Forbidden", "These can destroy work: `git stash` - hides it"),
    under("Forbidden", "These can destroy work: `git clean` - is never allowed"),
  ],
  ["Never use `-r`.", "Always use `-R`."],
  ["Never push to main.", "Do not push to main."],
  ['If `a` fails with "x", run `b`.', 'If `b` fails with "y", run `a`.'],
  ["Run `bun`.", '`bun` fails here with "no", because it is run as `rtk bun`.'],
  [under("Windows", "Use `py`, not `python3`."), under("Linux", "Use `python3`, not `py`.")],
  [under("Avoid", "Commit the lock file."), "Never commit the lock file."],
  [
    bullet("a-1", "Always mock.", { tags: ["unit"] }),
    bullet("a-2", "Never mock.", { tags: ["e2e"] }),
  ],
])("%j does not oppose %j", (a, b) => expect(both(a, b)).toEqual([false, false]));
