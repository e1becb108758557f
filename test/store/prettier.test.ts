import { expect, test } from "vitest";
import { usesPrettier } from "../../src/store/prettier.js";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const manifest = (fields) => JSON.stringify(fields, null, 2);
const HOOK = "repos:\n- repo: https://github.com/pre-commit/mirrors-prettier\n";

test.each([
  [".prettierrc", "{}", true],
  [".prettierrc.toml", "", true],
  ["prettier.config.mts", "", true],
  ["web/.prettierrc.json5", "{}", true],
  ["package.json", JSON.stringify({ prettier: "@acme/style" }), true],
  ["web/package.json", `\ufeff${manifest({ devDependencies: { prettier: "^3" } })}`, true],
  ["package.json", Buffer.from(`\ufeff${manifest({ prettier: {} })}`, "utf16le"), true],
  ["package.json", manifest({ scripts: { format: "npx prettier --write ." } }), true],
  ["package.yaml", "name: app\r\nprettier:\r\n  semi: false\r\n", true],
  [".pre-commit-config.yaml", HOOK, true],
  [".husky/pre-commit", "npx prettier --check .\n", true],
  [".pre-commit-config.yaml", "repos: []\n# - id: prettier\n", false],
  ["package.json", manifest({ description: "Makes prettier charts" }), false],
  ["package.json", manifest({ devDependencies: { "eslint-config-prettier": "^9" } }), false],
  ["package.json", "{ not JSON", false],
  ["docs/prettier.md", "prettier: no\n", false],
  ["node_modules/x/.prettierrc", "{}", false],
])("case %#: whether %s shows that Prettier is used", async (path, content, isUsed) => {
  const box = Sandbox.repo();
  box.commit({ [path]: content });
  expect(await usesPrettier(box.dir, PLAYBOOK)).toBe(isUsed);
});

test("`init` adds .prettierignore only once Prettier is taken up", async () => {
  const box = Sandbox.repo();
  expect(await box.ok(["init"])).not.toMatch(/prettier/i);
  expect(box.git("show", "--stat")).not.toMatch(/prettier/i);
  box.write(".prettierrc", "{}");
  expect(await box.ok(["init"])).toMatch(/^Set up \.prettierignore in \w+\.\n.* is ready\.\n$/);
  expect(box.git("show", "HEAD:.prettierignore")).toBe("playbooks/");
  expect(box.git("log", "-1", "--format=%B")).toMatch(/^Have Prettier skip .*\n\nPrettier .*$/);
});

test("a review branch that holds a .prettierignore is still ace's own", async () => {
  const box = Sandbox.repo();
  box.write(".prettierrc", "{}");
  await box.ok(["learn", "--review"], teaching(APPLES));
  expect(box.git("show", "ace/learn/default:.prettierignore")).toBe("playbooks/");
  box.git("clean", "-qf");
  box.commit({ "src/app.js": "two\n" });
  await box.ok(["learn", "--review"], teaching(BRIDGES));
  await box.ok(["review", "--accept", "all"]);
  expect((await box.texts()).sort()).toEqual([APPLES, BRIDGES]);
  expect(box.has(".prettierignore")).toBe(false);
});
