import { expect, test } from "vitest";
import { isMisspelling } from "../../src/text/misspelling.js";

test.each([
  ["bakend", "backend"],
  ["backedn", "backend"],
  ["backends", "backend"],
  ["packend", "backend"],
  ["Backend", "backend"],
  ["back-end", "backend"],
  ["back3nd", "backend"],
  ["defualt", "default"],
  ["fronetnd", "frontend"],
  ["frntnd", "frontend"],
  ["UI", "ui"],
  ["aip", "api"],
  ["apii", "api"],
  ["agent-1", "agent1"],
  ["agnet1", "agent1"],
  ["suport-eu", "support-eu"],
  ["cafe\u0301", "café"],
  ["docs/rulez", "docs/rules"],
])("%s is a slip for %s, and the other way round", (a, b) => {
  expect([isMisspelling(a, b), isMisspelling(b, a)]).toEqual([true, true]);
});

test.each([
  ["frontend", "backend"],
  ["agent2", "agent1"],
  ["agent10", "agent1"],
  ["agent2", "agent"],
  ["v2", "v1"],
  ["v1-12", "v11-2"],
  ["2026", "2025"],
  ["team-b", "team-a"],
  ["agentB", "agentA"],
  ["docs-es", "docs-en"],
  ["backend-v2", "backend"],
  ["tenant-3fa9", "tenant-3fb9"],
  ["app", "api"],
  ["qa", "ui"],
  ["external", "internal"],
  ["前端", "后端"],
  ["packages/app/rules", "packages/api/rules"],
])("%s is a name of its own beside %s", (a, b) => {
  expect([isMisspelling(a, b), isMisspelling(b, a)]).toEqual([false, false]);
});
