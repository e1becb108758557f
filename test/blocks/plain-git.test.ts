import { describe, expect, test } from "vitest";
import { expectExact, idsIn, withBlock } from "./support.js";

const word = (at, salt) =>
  [...String(1000 + at * 37)].map((digit) => `${"bdfgklmnpr"[digit]}${"aeiou"[salt]}`).join("");

/** Runs that each teach a lesson of their own. */
function runs(from, count) {
  return Array.from({ length: count }, (_, at) => {
    const [tool, flag] = [word(from + at, 0), word(from + at, 1)];
    const call = { type: "tool", name: "bash" };
    return {
      task: `Task ${from + at}`,
      steps: [
        { ...call, input: `${tool} load`, output: `error: ${tool} needs --${flag}`, failed: true },
        { ...call, input: `${tool} load --${flag}`, output: "ok" },
      ],
    };
  });
}

describe.concurrent("plain Git", () => {
  test("reverts any of 200 deltas with no conflict, and out of the block too", async () => {
    const box = await withBlock();
    await box.ok(["learn"], runs(0, 200));
    const commits = box.git("rev-list", "--grep=^Ace-Delta:", "HEAD").split("\n");
    expect(commits).toHaveLength(200);
    for (const at of [199, 0, 1, 198, 57, 100, 101, 142]) {
      const [{ ops }] = box.trailers(commits[at]);
      expect(idsIn(box)).toContain(ops[0].id);
      box.git("revert", "--no-edit", commits[at]);
      expect(idsIn(box)).not.toContain(ops[0].id);
    }
    expect(idsIn(box)).toHaveLength(195);
    await expectExact(box);
    expect(await box.texts("--rejected")).toHaveLength(8);
  });

  test.each([["merge"], ["rebase"]])("can %s two branches that both learned", async (how) => {
    const box = await withBlock();
    box.git("switch", "-qc", "side");
    await box.ok(["learn"], runs(0, 3));
    await box.ok(["revert", "a-1"]);
    box.git("switch", "-q", "main");
    await box.ok(["learn"], runs(3, 3));
    await box.ok(["edit", "a-2", "--text", "Ask before a deploy."]);
    box.commit({ "AGENTS.md": `${box.read("AGENTS.md")}More of ours.\n` });
    box.git(how, "side");
    expect(idsIn(box)).toHaveLength(8);
    await expectExact(box);
  });

  test("in a clone with no driver, `ace resolve` merges the block", async () => {
    const first = await withBlock();
    await first.ok(["learn"], runs(0, 3));
    const box = first.clone("other");
    expect(() => box.git("revert", "--no-edit", "HEAD~")).toThrow();
    await box.ok(["resolve"]);
    box.git("revert", "--continue");
    expect(idsIn(box)).toHaveLength(5);
    await expectExact(box);
  });
});
