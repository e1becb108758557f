import { describe, expect, test } from "vitest";
import { plainLesson } from "../../src/learn/plain-lesson.js";
import { mergePlaybooks } from "../../src/playbook/merge.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { scopeFrom, scopeOf, withScope } from "../../src/playbook/scope.js";
import { isForPaths } from "../../src/render/places.js";
import { prompt, tieredPrompt } from "../../src/render/prompt.js";
import { withoutRendered } from "../../src/text/rendered.js";
import { countTokens } from "../../src/text/tokens.js";
import { bullet } from "../support/runs.js";

const scoped = (id, text, scope, flags = []) =>
  bullet(id, text, { section: "Tools", flags: [...flags, ...(scope ? [`paths=${scope}`] : [])] });

describe("a scope", () => {
  test("is read from a line with no counters", () => {
    const [read] = parsePlaybook("[a-1] paths=a/**,*.{ts,tsx} :: Use pnpm.\n").bullets;
    expect(read.text).toBe("Use pnpm.");
    expect(scopeOf(read)).toEqual(["a/**", "*.{ts,tsx}"]);
  });

  test("is replaced without touching other flags", () => {
    expect(withScope(["paths=a", "pinned"], ["b", "b"])).toEqual(["pinned", "paths=b"]);
  });

  test("is tidied from what a person typed", () => {
    expect(scopeFrom(["./a/, /b", "my app", "."])).toEqual(["a/**", "b", "my?app", "**"]);
  });

  test.each(["../a", "!docs/**", "a::b", "a\\b"])("cannot be %s", (given) => {
    expect(() => scopeFrom([given])).toThrow(/cannot be a scope/);
  });

  test.each([
    ["a/**", "a/b/c.ts", true],
    ["a/**", "a", true],
    ["a/**", "ab/c.ts", false],
    ["a", "a/b/c.ts", true],
    ["./a/", "a/b.ts", true],
    ["a/**/*.yml", "a/.github/.ci.yml", true],
    ["a/b/c/**", "a", true],
    ["a/b/c/**", "a/d/", false],
    ["a/**", "./", true],
    ["**", "b.ts", true],
    ["*.sql", "db/up/1.sql", true],
    ["*.sql", "db/up/1.ts", false],
    ["*.sql", "db/", true],
    ["/*.sql", "db/1.sql", false],
    ["a/**/*.sql", "a/b.ts", false],
    ["a/**/*.sql", "a/b/", true],
    ["a/**/*.sql", "b/", false],
    ["packages/*/test/**", "packages/api/", true],
    ["packages/*/test/**", "packages/api/src/", false],
    ["packages/*", "packages/api/src/a.ts", true],
    ["{a/b,c}/**", "a/b/d.ts", true],
    ["{a/b,c}/**", "a/", true],
    ["{a/b,c}/**", "d/e.ts", false],
    ["app/(shop)/**/*.tsx", "app/(shop)/cart/page.tsx", true],
    ["app/(shop)/**/*.tsx", "app/shop/cart/page.tsx", false],
    ["app/[id]/**", "app/[id]/page.tsx", true],
    ["c++/@x/*.h", "c++/@x/a.h", true],
    ["my?app/**", "my app/a.ts", true],
    ["a/[/{/*", "b.ts", false],
    ["!docs/**", "a.ts", true],
    ["**", "..", false],
    [`${"*a".repeat(40)}*b`, "a".repeat(80), true],
  ])("%s takes in %s: %s", (scope, path, expected) => {
    expect(isForPaths(path)(scoped("a-1", "Text.", scope))).toBe(expected);
  });

  test.each([
    ["a", "a,b", "a,c", "a,b,c"],
    ["a,b", "b", "a,b,c", "b,c"],
    ["a", "b", "c", "b,c"],
    ["", "a", "b", "a,b"],
    ["a,b", "a", "b", "a,b"],
    ["a", "", "a,b", ""],
    ["a", "a,b", "", ""],
    ["a", "a", "b", "b"],
  ])("of %j, changed to %j and to %j, merges to %j", (...scopes) => {
    const [base, ours, theirs, expected] = scopes.map(
      (scope) => `[a-1] helpful=0 harmful=0 ${scope && `paths=${scope} `}:: Text.\n`,
    );
    const versions = {
      base: parsePlaybook(base),
      ours: parsePlaybook(ours),
      theirs: parsePlaybook(theirs),
    };
    expect(mergePlaybooks(versions)).toEqual({ text: expected, conflicts: [] });
  });
});

const API = scoped("a-1", "Start the database first.", "api/**,db/**", ["pinned"]);
const WEB = scoped("a-2", "Build the styles first.", "web/**");
const ALL = scoped("a-3", "Use pnpm.");
const tiers = (base, now, options) => tieredPrompt({ base, now, changedAt: () => 0 }, options);

describe("a prompt", () => {
  test("states each scope", () => {
    expect(prompt([API], {}).text).toContain("[a-1] (only for `api/**`, `db/**`) Start the");
  });

  test("has a scope that is no part of a lesson when a model copies the line", () => {
    expect(plainLesson(prompt([API], {}).text.trim().split("\n").at(-1))).toBe(API.text);
  });

  test("for a path leaves out the bullets for other places, even pinned ones", () => {
    expect(prompt([API, WEB, ALL], { path: "web/a.css" }).shown).toEqual([WEB, ALL]);
  });

  test("with a base counts a new scope as a change", () => {
    const { text } = tiers([WEB], [{ ...WEB, flags: [] }], {});
    expect(text).toMatch(/same id\n### Tools\n\[a-2\] Build the styles/);
  });
});

describe("a prompt that cites nothing", () => {
  test("has no id, and asks for none", () => {
    expect(prompt([WEB, ALL], { cite: false }).text).toBe(
      "These are lessons from earlier runs, for your own use.\n\n## Tools\n• (only for `web/**`) Build the styles first.\n• Use pnpm.\n",
    );
  });

  test("gives only the new words of a bullet that changed since the base", () => {
    const now = [WEB, { ...ALL, text: "Use yarn." }];
    const { text } = tiers([WEB, ALL], now, { cite: false, query: "styles" });
    expect(text).toContain("## Newer lessons\n### Tools\n• Use yarn.");
    expect(text).not.toMatch(/pnpm|a-\d|\bids?\b|Most relevant/);
  });

  test("spends on bullets the room that ids would take", () => {
    const many = Array.from({ length: 60 }, (_, at) => scoped(`tool-4821390${at}`, "Use pnpm."));
    const [plain, bare] = [true, false].map((cite) =>
      prompt(many, { cite, room: { tokens: 150 } }),
    );
    expect(bare.shown.length).toBeGreaterThan(plain.shown.length * 1.5);
    expect(countTokens(bare.text)).toBeLessThanOrEqual(150);
  });

  test("is known in a log, and the user's own list is kept", () => {
    const { text } = prompt([WEB, ALL], { cite: false });
    expect(withoutRendered(`${text}\n## Task\n- Fix it`).trim()).toBe("## Task\n- Fix it");
  });
});
