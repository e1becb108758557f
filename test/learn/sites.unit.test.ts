import { describe, expect, test } from "vitest";
import { Packages } from "../../src/learn/scopes/packages.js";
import { RunSites } from "../../src/learn/scopes/run-sites.js";
import { scopeFor } from "../../src/learn/scopes/site.js";
import { called, failed, ran, refusedCall, runOf } from "../support/runs.js";

const ROOT = "/home/kim/shop";
const FOLDERS = ["packages/api", "packages/web", "app", "shop", "packages/my tool"];
const PACKAGES = new Packages(ROOT, FOLDERS, () => new Map([["@shop/api", "packages/api"]]));
const API = ["packages/api/**"];
const ERROR = "Error: DATABASE_URL is not set";

function scopeOfLast(cwd, ...steps) {
  const sites = new RunSites({ format: "ace", cwd, steps }, PACKAGES);
  return scopeFor(sites.ofCall(steps.at(-1)));
}

describe("the scope that a failed command gives", () => {
  test.each([
    "cd packages/api && npm test",
    "cd packages && cd './api/src' && npm test 2>&1 | tail -5",
    `cd ${ROOT}/packages/api; npm test`,
    "(cd packages/api && npm test)",
    "pnpm --filter @shop/api test",
    "pnpm --filter=./packages/api test",
    "npm test -w packages/api",
    "npm --prefix packages/api test -- src/a.test.ts",
    "yarn workspace @shop/api test",
    "npx turbo test --filter=@shop/api",
    "make -C packages/api test",
    "npx vitest run packages/api/a.test.ts --outputFile=/tmp/out.json",
  ])("is the package for %s", (command) => {
    expect(scopeOfLast(ROOT, failed(command, ERROR))).toEqual(API);
  });

  test.each([
    "npm test",
    "npm test && cd packages/api",
    "(cd packages/api && ls) && npm test",
    "cd packages/api && cd ../.. && npm test",
    "cd packages/api && cd $OLDPWD && npm test",
    "cd packages/api && pnpm -r test",
    "cd packages/api && npx vitest run ../web/a.test.ts",
    "pnpm --filter '@shop/api...' test",
    "pnpm --filter @shop/api --filter other test",
    "npx vitest run packages/api packages/web",
    "npx vitest run packages/api scripts/a.test.ts",
    "npx vitest run packages/api-docs/a.test.ts",
    "cd packages/api && git push",
  ])("is none for %s", (command) => {
    expect(scopeOfLast(ROOT, failed(command, ERROR))).toEqual([]);
  });

  test.each([
    ["cd packages/api && python a.py", "bash: python: command not found"],
    ["cd packages/api && cat -A a.ts", "cat: illegal option -- A"],
    ["cd packages/api && pip install .[dev]", "zsh: no matches found: .[dev]"],
    ["pytest packages/api", "bash: pytest: command not found"],
    ["frob --fast packages/api", "frob: unknown option --fast"],
  ])("is none when the machine or the program is at fault: %s", (command, error) => {
    expect(scopeOfLast(ROOT, failed(command, error))).toEqual([]);
  });

  test.each([
    [`${ROOT}/packages/api`, API],
    ["~/shop/packages/api/src", API],
    ["/builds/other-name/packages/api", API],
    ["C:\\work\\shop\\packages\\api", API],
    [`${ROOT}/.claude/worktrees/fix/packages/api`, API],
    ["/builds/shop/app", ["app/**"]],
    [`${ROOT}/packages/my tool`, ["packages/my?tool/**"]],
    ["/app", []],
    ["/home/runner/work/shop/shop", []],
    [`${ROOT}/docs`, []],
    [undefined, []],
  ])("in a run that started in %s is %j", (cwd, scope) => {
    expect(scopeOfLast(cwd, failed("npm test", ERROR))).toEqual(scope);
  });

  test("does not trust the run's folder after a cd has left it", () => {
    const steps = [ran("cd ../.."), failed("npm test", ERROR)];
    expect(scopeOfLast(`${ROOT}/packages/api`, ...steps)).toEqual([]);
  });

  test("goes by the folder that the call names for itself", async () => {
    const call = { name: "exec_command", arguments: '{"cmd":"npm test","workdir":"packages/api"}' };
    const { trajectory } = await runOf(
      JSON.stringify([
        { role: "user", content: "Test it" },
        { role: "assistant", tool_calls: [{ id: "1", type: "function", function: call }] },
        { role: "tool", tool_call_id: "1", content: ERROR },
      ]),
    );
    expect(scopeOfLast(ROOT, ...trajectory.steps)).toEqual(API);
  });
});

describe("the scope that another tool gives", () => {
  const input = JSON.stringify({ file_path: "/ci/x/packages/api/a.ts" });

  test("is the package of the file that it read", () => {
    expect(scopeOfLast("/ci/x", called("Read", input))).toEqual(API);
  });

  test("is none for a slip in using the tool", () => {
    expect(scopeOfLast("/ci/x", refusedCall("Edit", input, "File has not been read"))).toEqual([]);
  });
});
