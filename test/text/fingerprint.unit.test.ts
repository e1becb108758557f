import { expect, test } from "vitest";
import { rejectionOf } from "../../src/learn/rejected.js";
import { BulletIndex } from "../../src/playbook/bullet-index.js";
import { fingerprinted } from "../../src/playbook/fingerprinted.js";
import { fingerprintOf, withoutValues } from "../../src/text/fingerprint.js";
import { bullet } from "../support/runs.js";

const SAME = [
  ["Run `vault open --pin 4821`.", "Run `vault open --pin <value>`."],
  ["Run `vault open --word marmot` first.", "run  `vault open --word <value>`\nfirst."],
  ["Run `vault open --pin=4821 -v`.", "Run `vault open --pin=<value> -v`."],
  ["Run `vault open --name 'Ada L' -v`.", "Run `vault open --name <value> -v`."],
  ['Run `PIN="a b" vault open`.', "Run `PIN=<value> vault open`."],
  ["Run `export PIN=marmot` and `vault open`.", "Run `export PIN=<value>` and `vault open`."],
  ["Run `vault open -p4821`.", "Run `vault open -p<value>`."],
  ["Run `vault load data/a.csv data/b.csv`.", "Run `vault load <path>`."],
  ["Run `vault get https://a.example/x`.", "Run `vault get <url>`."],
  ["Always pass --word marmot to vault.", "Always pass --word <value> to vault."],
  ["Always set PIN=4821.", "Always set PIN=[secret]."],
  ["Write `day` like `2024-01-31`.", "Write `day` like `<value>`."],
  [
    "If `vault --key k-91` fails with \"bad key 'k-91'\", wait.",
    "If `vault --key <value>` fails with \"bad key '<value>'\", wait.",
  ],
];

test.each(SAME)("%j is %j without its values", (one, other) => {
  expect(withoutValues(one)).toBe(withoutValues(other));
  expect(fingerprintOf(one)).toBe(fingerprintOf(other));
});

test.each([
  ["Run `vault open --pin 1`.", "Run `vault open --key 1`."],
  ["Run `vault open`.", "Run `vault close`."],
  ["Run `vault open`.", "Run `safe open`."],
  ["Run `gh pr view`.", "Run `gh pr list`."],
  ["Run `npm run test:e2e`.", "Run `npm run test:unit`."],
  ["Run `python3 -m pytest`.", "Run `python3 -m unittest`."],
  ["Run `git --no-pager log`.", "Run `git --no-pager diff`."],
  ["Run `A=1 ./build.sh`.", "Run `A=1 ./clean.sh`."],
  ["Run `cd app && make -s`.", "Run `cd app && just -s`."],
  ["Always pass --dry before a merge.", "Always pass --dry after a merge."],
  ["Always ask for 100 rows.", "Always ask for 500 rows."],
])("%j and %j are different lessons", (one, other) => {
  expect(fingerprintOf(one)).not.toBe(fingerprintOf(other));
});

test("a fingerprint that a release has stored stays the same", () => {
  const text = "Run `PIN=1 vault open --key a.pem -v`, NOT `vault`.";
  expect(withoutValues(text)).toBe("run `pin= vault open --key -v`, not `vault`.");
  expect(fingerprintOf(text)).toMatchInlineSnapshot(`"529b476a3c1b"`);
});

test.each(SAME)("a rejection of %j blocks %j, with its text or without", (old, text) => {
  const others = Array.from({ length: 100 }, (_, at) => bullet(`b-${at}`, `Run vault job ${at}.`));
  for (const entry of [bullet("a-1", old), fingerprinted(bullet("a-1", old))]) {
    const rejections = new BulletIndex([
      ...others,
      ...others.map((each) => fingerprinted({ ...each, id: `c${each.id}` })),
      entry,
    ]);
    expect(rejectionOf(text, { index: new BulletIndex(), rejections })?.reason).toContain("a-1");
  }
});

test("a rejection with its text does not block the same command with another value", () => {
  const wrong = bullet("a-1", "Start it with `serve --port 80`.");
  const blocks = (entry) =>
    rejectionOf("Start it with `serve --port 8080`.", {
      index: new BulletIndex(),
      rejections: new BulletIndex([entry]),
    }) !== undefined;
  expect(blocks(wrong)).toBe(false);
  expect(blocks(fingerprinted(wrong))).toBe(true);
});
