import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { playbookOf, ran, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { locksIn } from "./scenes.js";

const START = playbookOf("[a-1] helpful=0 harmful=0 :: Run `make check` first.");
const WORDS = ["apples", "bridges", "candles", "drums", "engines", "flags", "gates", "horses"];
const lessonsOn = (word) => [`Always count ${word} twice.`, `Never paint ${word} green.`];
const runsOn = (word) => [
  ...lessonsOn(word).map((text) => teaching(text)),
  { task: `Check the ${word}`, steps: [ran("make check")] },
  { task: "Every writer has this run, which votes once", steps: [ran("make check")] },
];

/** Commits one file after another until told to stop, and tries again when git says to. */
async function keepCommitting(box, isDone) {
  const made = [];
  while (!isDone()) {
    const name = `mine-${made.length}`;
    box.write(name, name);
    const line = `git add ${name} && git commit -q -m ${name}`;
    const { status, stderr } = await box.start("sh", ["-c", line]).done;
    await sleep(20);
    if (status === 0) made.push(name);
    else expect(stderr).toMatch(/index\.lock|cannot lock ref/);
  }
  return made;
}

describe("eight writers at once, beside the user's own commits, lose nothing", () => {
  test.each([
    ["on the branch", [], "main"],
    ["on the review branch", ["--review"], "ace/learn/default"],
    ["on the remote", ["--push"], "origin/main"],
  ])("%s", async (_, flags, branch) => {
    const origin = await Sandbox.withPlaybook(START);
    const box = origin.clone("remote.git", "--bare").clone("mine");
    let isDone = false;
    const committing = keepCommitting(box, () => isDone);
    await Promise.all(WORDS.map((word) => box.ok(["learn", ...flags], runsOn(word)))).finally(
      () => {
        isDone = true;
      },
    );
    const mine = await committing;

    const playbook = box.git("show", `${branch}:${PLAYBOOK}`);
    expect(playbook.match(/(?<=helpful=0 harmful=0 :: ).*/g).sort()).toEqual(
      WORDS.flatMap(lessonsOn).sort(),
    );
    expect(playbook).toContain(`[a-1] helpful=${WORDS.length + 1} `);
    expect(mine.length).toBeGreaterThan(0);
    expect(box.git("log", "--reverse", "--grep=^mine", "--format=", "--name-only")).toBe(
      mine.join("\n"),
    );
    expect(box.git("diff", "HEAD", "--name-only", "--", "playbooks", ...mine)).toBe("");
    expect([locksIn(box), await box.texts("--rejected")]).toEqual([[], []]);
    expect(box.git("fsck", "--strict", "--no-dangling", "--no-progress")).toBe("");
  });
});
