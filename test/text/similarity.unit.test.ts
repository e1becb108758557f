import { expect, test } from "vitest";
import { covers, seemsToContradict } from "../../src/text/similarity.js";
import { wordingOf } from "../../src/text/wording.js";

const LONG =
  "When the nightly import of customer records finishes, compare the row counts with the ledger, archive the files and notify the owner";
const same = (a, b) => covers(wordingOf(a), wordingOf(b)) || covers(wordingOf(b), wordingOf(a));

test.each([
  ["Run the tests before committing.", "Always run tests before you commit"],
  ["Before committing, run the tests.", "Run the tests before committing."],
  ["Use `pnpm test`.", "Use `pnpm test` in every package."],
  ["提交之前先运行测试。", "提交之前先运行测试"],
  ["همیشه آزمون‌ها را اجرا کن", "همیشه آزمون‌ها را اجرا کن."],
])("duplicates: %s", (a, b) => {
  expect(same(a, b)).toBe(true);
});

test.each([
  ["Retry the upload 3 times.", "Retry the upload 5 times.", true],
  ["Round to two decimals.", "Round to four decimals.", false],
  ["Cache the session token.", "Do not cache the session token.", true],
  ["Use tabs, not spaces.", "Use spaces, not tabs.", true],
  ["Run migrations before the deploy.", "Run the deploy before migrations.", true],
  ["Run migrations before the deploy.", "Run migrations after the deploy.", true],
  ["Before deploying, back up the data.", "Deploy before backing up the data.", true],
  ["Run lint, tests and the build.", "Run tests, lint and the build.", true],
  ["Run `npm test` first.", "Run `npm test --watch` first.", false],
  ["Copy with `cp -r`.", "Copy with `cp -R`.", false],
  ["Call get_user for the name.", "Call get_users for the name.", false],
  [`${LONG} on Monday.`, `${LONG} on Friday.`, false],
  [LONG, LONG.replace("archive", "delete"), false],
  ["Turn caching on for builds.", "Turn caching off for builds.", true],
  ["Copy the config to the server.", "Copy the config from the server.", true],
  ["Mock the database in tests.", "Mocking the database in tests is a mistake.", false],
  ["Do not delete logs.", "Do not delete logs older than a month.", false],
  ["Delete the temporary bucket.", "Delete the temporary bucket only on staging.", false],
  ["Run `git push`.", "Run `git push` with `--force`.", false],
  ["Pass -r to the archiver.", "Pass -R to the archiver.", false],
  ["Write the parser in C.", "Write the parser in C++.", false],
  ["Show prices in $.", "Show prices in €.", false],
  ["提交之前运行测试", "提交之前不要运行测试", false],
])("not duplicates: %s / %s", (a, b, clash) => {
  expect(same(a, b)).toBe(false);
  if (clash) expect(seemsToContradict(wordingOf(a), wordingOf(b))).toBe(true);
});
