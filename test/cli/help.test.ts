import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adviceFor } from "../../src/cli/other-names.js";
import { filesOf } from "../support/newcomer.js";
import { PROJECT, Sandbox } from "../support/sandbox.js";

const COMMANDS = readdirSync(join(PROJECT, "src/cli/commands")).map((file) => file.slice(0, -3));

test("the help lists every command but Git's own, with setup first", async () => {
  const box = Sandbox.empty();
  const help = await box.ok(["--help"]);
  const listed = [...help.matchAll(/^ {2}ace ([a-z-]+) .* {2}[A-Z]/gm)].map(([, name]) => name);
  expect(listed[0]).toBe("setup");
  expect([...listed, "merge-driver"].sort()).toEqual(COMMANDS.toSorted());
  for (const args of [[], ["-h"], ["help"]]) expect(await box.ok(args)).toBe(help);
  expect(await box.ok(["help", "merge-driver"])).toContain("ace merge-driver base.md");
});

test("completion offers the commands that the help lists", async () => {
  const box = Sandbox.empty().at(".", { SHELL: "" });
  const offers = (await box.ok(["--get-yargs-completions", "ace", ""])).trim().split("\n");
  expect([...offers, "merge-driver"].sort()).toEqual(COMMANDS.toSorted());
});

test.each([
  ["remove a-1", "`ace revert ID`"],
  ["rm a-1 --force", "`ace revert ID`"],
  ["-p api delete a-1", "`ace revert ID`"],
  ["undo", "`ace revert COMMIT`"],
  ["reject a-1", "`ace review --reject ID`"],
  ["approve --help", "`ace review --accept ID`"],
  ["reword a-1", "`ace edit ID --text TEXT`"],
  ["history", "`ace log`"],
  ["search refund", "`ace render --query TEXT`"],
  ["install", "`ace setup`"],
  ["doctor", "`ace status`"],
  ["staus", "Did you mean status?"],
  ["stup", "Did you mean setup?"],
])("ace %s suggests %s, and changes nothing", async (line, suggestion) => {
  const box = Sandbox.repo();
  const before = filesOf(box);
  const { status, stderr } = await box.ace(line.split(" "));
  expect(stderr).toContain(suggestion);
  expect(status).toBe(2);
  expect(filesOf(box)).toEqual(before);
});

test("no advice stands in the way of a command", () => {
  expect(COMMANDS.filter(adviceFor)).toEqual([]);
});
