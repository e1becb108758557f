import { expect, test } from "vitest";
import { protectedTeam } from "../support/protected-team.js";
import { BRIDGES, PNPM_RUN, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const START = playbookOf(
  "[a-1] helpful=0 harmful=0 :: Count apples twice.",
  "[a-2] helpful=0 harmful=0 :: Wash the pears.",
);
const status = (box) => box.ok(["status"]);

async function withBlock(box, ...flags) {
  await box.ok(["init"]);
  await box.ok(["render", "--into", "AGENTS.md", ...flags]);
  box.git("add", "-A");
  box.git("commit", "-qm", "Add the block");
  return box;
}

test("what is pushed waits for a merge, and after the merge a sync keeps --pr", async () => {
  const { member, merge } = await protectedTeam(START);
  const box = member("ann");
  await box.ok(["init"]);
  await box.ok(["learn", "--pr"], PNPM_RUN);
  const said = await status(box);
  expect(said).toContain("1 lesson in a pushed request, which waits to be merged");
  expect(said).not.toContain("ace review");
  merge("squash");
  box.git("pull", "-q", "--prune");
  expect(await status(box)).toContain("Next: `ace sync --pr`");
  await box.ok(["sync", "--pr"]);
  expect(await status(box)).not.toContain("ace sync");
});

test("a lesson that is not pushed still waits, beside one that is", async () => {
  const box = (await protectedTeam(START)).member("ann");
  await box.ok(["learn", "--pr"], PNPM_RUN);
  await box.ok(["learn", "--review"], teaching(BRIDGES));
  const [{ review, requested }] = (await box.json(["status"])).playbooks;
  expect([review.lessons, requested.lessons]).toEqual([1, 1]);
});

test("a conflict of words needs a person, and its block is not called up to date", async () => {
  const box = await withBlock(await Sandbox.withPlaybook(START));
  box.git("checkout", "-qb", "other");
  await box.ok(["edit", "a-1", "--text", "Count apples thrice."]);
  box.git("checkout", "-q", "main");
  await box.ok(["edit", "a-1", "--text", "Count apples once."]);
  expect(() => box.git("merge", "other")).toThrow();
  const said = await status(box);
  expect(said).toContain(`${PLAYBOOK} needs a person, for a-1`);
  expect(said).toContain("AGENTS.md has conflict markers");
  expect(said).toContain("Next: `ace check` lists the conflict markers");
  box.git("checkout", "--ours", PLAYBOOK);
  box.git("add", PLAYBOOK);
  expect(await status(box)).toContain("Next: `ace check --fix`");
  await box.ok(["check", "--fix"]);
  expect(await status(box)).toContain("AGENTS.md is up to date");
  box.write(PLAYBOOK, `${box.read(PLAYBOOK)}<<<<<<< ours\n`);
  expect(await status(box)).toContain("AGENTS.md cannot be judged");
});

test("a conflict that only a merge by line has is left to resolve", async () => {
  const box = await Sandbox.withPlaybook(START);
  box.git("checkout", "-qb", "other");
  box.commit({ [PLAYBOOK]: `${START}[a-3] helpful=0 harmful=0 :: Peel the plums.\n` });
  box.git("checkout", "-q", "main");
  box.commit({ [PLAYBOOK]: `${START}[a-4] helpful=0 harmful=0 :: Dry the figs.\n` });
  expect(() =>
    box.git("-c", "merge.ace.driver=git merge-file %A %O %B", "merge", "other"),
  ).toThrow();
  expect(await status(box)).toContain(`Next: \`ace resolve\` ends the conflict in ${PLAYBOOK}`);
});

test("it says how many bullets a block holds, and to commit a file that Git does not ignore", async () => {
  const box = await Sandbox.withPlaybook(START);
  await box.ok(["init"]);
  await box.ok(["add", "Peel the plums.", "--tag", "fruit"]);
  await box.ok(["render", "--into", "AGENTS.md", "--tag", "fruit"]);
  const said = await status(box.at("src"));
  expect(said).toContain("AGENTS.md, with 1 of 3 bullets, is up to date; commit the file");
  expect(said).toContain("Next: `git add ../AGENTS.md && git commit ../AGENTS.md`");
  box.write(".git/info/exclude", "AGENTS.md\n");
  expect(await status(box)).toContain("Nothing needs doing.");
  box.write("AGENTS.md", box.read("AGENTS.md").replace("plums.\n", "plums.\nMy own words.\n"));
  expect(await status(box)).toContain("Next: `ace check --fix`");
});

test("a warning about a block is something to do", async () => {
  const box = await withBlock(await Sandbox.withPlaybook(START), "--rev", "HEAD");
  expect(await status(box)).toContain("Next: `ace check` says what is amiss");
});

test("after check --fix it says to commit, or to leave the mend to a request", async () => {
  const box = await withBlock((await protectedTeam(START)).member("ann"));
  box.commit({ [PLAYBOOK]: box.read(PLAYBOOK).replace("twice", "thrice") });
  await box.ok(["check", "--fix"]);
  const said = await status(box);
  expect(said).toContain("Next: `git add AGENTS.md && git commit AGENTS.md`");
  expect(said).toContain("the next --pr carries the mend by itself, so you can drop");
  // No request would carry an edit that is not committed.
  box.write(PLAYBOOK, box.read(PLAYBOOK).replace("thrice", "once"));
  await box.ok(["check", "--fix"]);
  expect(await status(box)).not.toContain("--pr");
});
