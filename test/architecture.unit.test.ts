import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "./support/sandbox.js";

/** A part may import from itself and from the rows above its own. */
const LAYERS = [
  ["errors.ts"],
  ["limits.ts", "lists.ts", "streams.ts"],
  ["text", "statistics"],
  ["system"],
  ["playbook", "trajectory", "model", "git", "forge", "config"],
  ["render", "sessions"],
  ["learn", "refine", "stale", "store"],
  ["effect"],
  ["branches"],
  ["measure"],
  ["report"],
  ["workflows"],
  ["integrations"],
  ["cli", "index.ts"],
];

const FILES = readdirSync(join(PROJECT, "src"), { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path, source: readFileSync(join(PROJECT, "src", path), "utf8") }));
const partOf = (path) => path.split(sep)[0];
const layerOf = (path) => LAYERS.findIndex((row) => row.includes(partOf(path)));
const importsOf = ({ path, source }) =>
  [...source.matchAll(/(?:from |import\()\s*"(\.[^"]+)\.js"/g)].map((match) =>
    join(dirname(path), `${match[1]}.ts`),
  );

test("imports go down only", () => {
  const wrong = FILES.flatMap((file) =>
    importsOf(file)
      .filter(
        (target) => partOf(target) !== partOf(file.path) && layerOf(target) >= layerOf(file.path),
      )
      .map((target) => `${file.path} -> ${target}`),
  );
  expect(wrong).toEqual([]);
  expect(FILES.filter(({ path }) => layerOf(path) < 0)).toEqual([]);
});

test("no file imports itself by way of others", () => {
  const left = new Map(FILES.map((file) => [file.path, importsOf(file)]));
  for (let size = -1; size !== left.size; ) {
    size = left.size;
    for (const [path, targets] of left)
      if (!targets.some((target) => left.has(target))) left.delete(path);
  }
  expect([...left.keys()]).toEqual([]);
});

test("only cli/ prints or exits", () => {
  const loud = FILES.filter(
    ({ path, source }) =>
      partOf(path) !== "cli" && /\bconsole\.\w+\(|process\.(stdout|stderr|exit)/.test(source),
  );
  expect(loud.map(({ path }) => path)).toEqual([]);
});

test("no list is spread into push, max or min, where a long one overflows the stack", () => {
  const risky = FILES.filter(({ source }) => /\.(push|max|min)\((\w+,)?\s*\.\.\./.test(source));
  expect(risky.map(({ path }) => path)).toEqual([]);
});

test("no two types have one name", () => {
  const declared = /^(?:export )?(?:interface|type|class) (\w+)/gm;
  const names = FILES.flatMap(({ source }) =>
    [...source.matchAll(declared)].map(([, name]) => name),
  );
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});
