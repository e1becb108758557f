import { expect, test } from "vitest";
import { playbookOf } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

test("a proposed edit of a bullet that has since gone is dropped aloud, with its wording", async () => {
  const box = await Sandbox.withPlaybook(playbookOf("[a-1] Count apples twice."));
  await box.ok(["edit", "a-1", "--text", "Count apples thrice.", "--review"]);
  await box.ok(["revert", "a-1"]);
  const { stderr } = await box.ace(["sync"]);
  expect(stderr).toMatch(/edit of a-1 is dropped.*Count apples thrice\./);
  expect(await box.texts()).toEqual([]);
});
