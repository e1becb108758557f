import { expect, test } from "vitest";
import { mentionsIn, withNewNames } from "../../src/stale/mentions.js";

const mentions = (text, section = "Strategies") => mentionsIn({ text, section });

test.each([
  ["Read `./docs/a.md:12`, then src/b.ts.", ["docs/a.md", "src/b.ts"]],
  ["Tests go in `test/unit/*.ts` or the `spec` folder.", ["test/unit", "spec"]],
  ["See https://example.com/docs/a.md and `/etc/hosts`.", []],
  [
    "Run `npm run -s lint:fix`, `pnpm --filter web build` and `npm test`.",
    ["lint:fix", "build", "test"],
  ],
  ["Run `pnpm install`, `bun test` and `npm run test:*`.", []],
  ["Use `new.ts`, not `old.ts`, which is gone.", ["new.ts"]],
  ["`old.ts` was removed. Use `new.ts`.", ["new.ts"]],
  ["`old.ts` was renamed to `new.ts`.", ["new.ts"]],
  ["Remove unused imports with `a.sh` when a file is deleted.", ["a.sh"]],
  ["We removed the old `a.sh`.", []],
  ["There is no `a.ts`: use `b.ts`.", ["b.ts"]],
  ["Never run `scripts/a.sh` or `npm run deploy`.", []],
  ["Do not use `a.sh`, `b.sh`, or `c.sh`.", []],
  ["You may see `a.sh` in docs. It no longer exists.", []],
  ["Never edit `gen/api.ts` by hand.", ["gen/api.ts"]],
  ["Do not push without running `npm run check`.", ["check"]],
  ['Run `make`, which fails with "no a.txt".', []],
])("%s relies on %j", (text, names) =>
  expect(mentions(text).map(({ name }) => name)).toEqual(names),
);

test("what stands under a heading that forbids it is not relied on", () => {
  expect(mentions("Run `scripts/a.sh`.", "Don't")).toEqual([]);
});

test("a new name takes the place of the old, with `run` where npm needs it", () => {
  const text = "Run `npm test -- ./a/b.ts`, then `yarn test`.";
  const names = { test: "unit", "a/b.ts": "c/d.ts" };
  const renames = new Map(mentions(text).map((each) => [each, names[each.name]]));
  expect(withNewNames(text, renames)).toBe("Run `npm run unit -- ./c/d.ts`, then `yarn unit`.");
});

test("a path in a code span may have spaces", () => {
  const [first] = mentionsIn({ text: "Read `docs/My File.md` first.", section: "" });
  expect(first.name).toBe("docs/My File.md");
});
