import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, PNPM_RUN, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const LEARN = "ace/learn/default";
const REJECTED = "playbooks/default.rejected.md";
const PRIVATE = "Always send the quarterly ledger to the Marmot auditors before noon.";
const NEAR_COPY = "Always send the quarterly ledger to Marmot auditors before noon.";
const REFUSED = "a person rejected it";
const everything = (box, revision = "--all") => box.git("log", "-p", revision);
const onBranch = (box, edit) => {
  box.git("checkout", "-q", LEARN);
  edit();
  box.git("checkout", "-q", "main");
};

async function rejectedInReview() {
  const box = await Sandbox.withPlaybook();
  await box.ok(["learn", "--review"], teaching(PRIVATE));
  await box.ok(["review", "--reject", "all", "-m", "Internal"]);
  return box;
}

describe.concurrent("a lesson that was only local", () => {
  test("is in no commit once it is rejected, and this clone still knows it", async () => {
    const box = await rejectedInReview();
    expect(everything(box)).not.toContain("Marmot");
    expect(await box.json(["list", "--rejected"])).toMatchObject([
      { text: PRIVATE, why: "Internal" },
    ]);
    expect(await box.ok(["learn"], teaching(NEAR_COPY, "Other"))).toContain(REFUSED);
    expect((await box.ace(["check"])).status).toBe(0);
  });

  test("is blocked in another clone, until a person adds it", async () => {
    const other = (await rejectedInReview()).clone("other");
    expect(await other.ok(["learn"], teaching(PRIVATE, "Other"))).toContain(REFUSED);
    other.write("../notes.md", `- ${PRIVATE}\n`);
    expect(await other.ok(["import", "../notes.md"])).toContain("1 left out as rejected");
    await other.ok(["add", PRIVATE, "--section", "tool"]);
    expect(await other.texts("--rejected")).toEqual([]);
  });

  test("is restored by undoing its rejection, but only where its text is", async () => {
    const box = await rejectedInReview();
    const other = box.clone("other");
    expect(await other.ok(["revert", "HEAD"])).toContain("only its fingerprint");
    expect(await other.texts()).toEqual([]);
    await box.ok(["revert", "HEAD"]);
    expect(await box.texts()).toEqual([PRIVATE]);
  });

  test("leaves nothing behind on a dry run", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn", "--review"], teaching(PRIVATE));
    await box.ok(["review", "--reject", "all", "--dry-run"]);
    expect(box.has(".git/ace/rejected.jsonl")).toBe(false);
  });

  const takeOuts = [
    ["deleting its line", (box) => box.deleteLine("Marmot", "No more Marmot")],
    ["git revert", (box) => box.git("revert", "--no-edit", "HEAD")],
    ["dropping its commit", (box) => box.git("reset", "-q", "--hard", "HEAD~")],
  ];

  test.each(takeOuts)("is not pushed after %s", async (_, takeOut) => {
    const { remote, member, requests } = await team();
    const box = member("one");
    await box.ok(["learn", "--review"], [teaching(APPLES), teaching(PRIVATE)]);
    onBranch(box, () => takeOut(box));
    await box.ok(["learn", "--pr"], teaching(BRIDGES));
    expect(everything(remote)).not.toContain("Marmot");
    expect(JSON.stringify(requests())).not.toContain("Marmot");
    expect(await member("two").ok(["learn", "--pr"], teaching(PRIVATE, "Other"))).toContain(
      REFUSED,
    );
  });

  test.each(takeOuts)("does not land with the rest after %s", async (_, takeOut) => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn", "--review"], [teaching(APPLES), teaching(PRIVATE)]);
    onBranch(box, () => takeOut(box));
    await box.ok(["sync"]);
    await box.ok(["review", "--accept", "all"]);
    expect(everything(box)).not.toContain("Marmot");
    expect(await box.texts("--rejected")).toEqual([PRIVATE]);
  });

  test("is not pushed by the review --pr that rejects it, though its delta is", async () => {
    const { remote, member, requests } = await team();
    const box = member("one");
    await box.ok(["learn", "--review"], { ...teaching(PRIVATE), ...PNPM_RUN });
    await box.ok(["review", "--pr", "--reject", box.idOf(PRIVATE, LEARN)]);
    expect(everything(remote)).not.toContain("Marmot");
    expect(JSON.stringify(requests())).not.toContain("Marmot");
    expect(await box.json(["review"])).toMatchObject([
      { bullet: { text: expect.stringContaining("pnpm") } },
    ]);
  });

  test("on the checked-out branch is reverted by its fingerprint, unlike one that was pushed", async () => {
    const box = (await team()).member("one");
    await box.ok(["learn", "--push"], teaching(APPLES));
    await box.ok(["learn"], teaching(PRIVATE));
    await box.ok(["revert", box.idOf(APPLES)]);
    expect(await box.ok(["revert", box.idOf(PRIVATE)])).toContain("still in history");
    expect(box.read(REJECTED)).toContain(APPLES);
    expect(box.read(REJECTED)).not.toContain("Marmot");
  });

  test("and held is rejected in review by its fingerprint, unlike one that was pushed", async () => {
    const held = (id, text) => `[${id}] helpful=0 harmful=0 held :: ${text}`;
    const box = (await team(playbookOf(held("a-1", APPLES)))).member("one");
    box.commit({ [PLAYBOOK]: playbookOf(held("a-1", APPLES), held("a-2", PRIVATE)) });
    const landed = box.head();
    await box.ok(["review", "--reject", "all"]);
    expect(box.read(REJECTED)).toContain(APPLES);
    expect(box.read(REJECTED)).not.toContain("Marmot");
    expect(box.git("log", `${landed}..`)).not.toContain("Marmot");
    expect(await box.texts("--rejected")).toContain(PRIVATE);
  });

  test("and held on the checked-out branch is not published by review --pr", async () => {
    const { remote, member } = await team();
    const box = member("one");
    box.commit({ [PLAYBOOK]: playbookOf(`[a-1] helpful=0 harmful=0 held :: ${PRIVATE}`) });
    await box.ok(["learn", "--review"], teaching(APPLES));
    await box.ok(["review", "--pr", "--reject", "all"]);
    expect(everything(remote)).not.toContain("Marmot");
  });
});

test.concurrent.each([
  ["one of its commits", [APPLES, PRIVATE]],
  ["its only commit", [PRIVATE]],
])("a request that is purged of %s stays so, from every clone", async (_, texts) => {
  const { remote, member, requests } = await team();
  const [author, mate] = [member("author"), member("mate")];
  await author.ok(
    ["learn", "--pr"],
    texts.map((text) => teaching(text)),
  );
  await mate.ok(["sync", "--pr"]);
  remote.git("update-ref", `refs/heads/${LEARN}`, `${LEARN}~`);
  await author.ok(["learn", "--pr"], teaching(BRIDGES));
  await mate.ok(["sync", "--pr"]);
  expect(everything(remote)).not.toContain("Marmot");
  expect(JSON.stringify(requests())).not.toContain("Marmot");
  expect(await member("new").ok(["learn", "--pr"], teaching(PRIVATE, "Other"))).toContain(REFUSED);
});

describe.concurrent("revert --forget", () => {
  test("writes no word of the bullet, and says where history has it", async () => {
    const { member } = await team(
      playbookOf(`[a-1] helpful=2 harmful=0 tags=marmot :: ${PRIVATE}`),
    );
    const box = member("one");
    const added = box.head();
    expect((await box.json(["revert", "a-1", "--forget"])).remains).toEqual([
      { id: "a-1", commits: [added], refs: ["main", "origin/main"] },
    ]);
    expect(box.read(REJECTED)).not.toMatch(/marmot/i);
    expect(box.git("log", "-1")).not.toMatch(/marmot/i);
    expect(await box.texts("--rejected")).toEqual([PRIVATE]);
  });

  test("takes the text out of an earlier rejection, and keeps its reason", async () => {
    const box = await Sandbox.withPlaybook(playbookOf(`[a-1] ${PRIVATE}`));
    await box.ok(["revert", "a-1", "-m", "Internal"]);
    await box.ok(["revert", "a-1", "--forget"]);
    expect(box.read(REJECTED)).not.toContain("Marmot");
    expect(await box.json(["list", "--rejected"])).toMatchObject([
      { text: PRIVATE, why: "Internal" },
    ]);
    expect(await box.ok(["revert", "a-1", "--forget"])).toMatch(/nothing left.*still in history/s);
  });

  test("quotes neither wording when it undoes an edit along with the bullet", async () => {
    const box = await Sandbox.withPlaybook();
    box.git("checkout", "-qb", "side");
    await box.ok(["learn"], teaching(PRIVATE));
    box.commit({ [PLAYBOOK]: box.read(PLAYBOOK).replace("noon", "dusk") });
    box.git("checkout", "-q", "main");
    box.git("merge", "--no-ff", "--no-edit", "side");
    const merged = box.head();
    await box.ok(["revert", merged, "--forget"]);
    expect(await box.texts()).toEqual([]);
    expect(box.git("log", `${merged}..`)).not.toContain("Marmot");
  });

  test.each([
    ["in its folder", PLAYBOOK, false],
    ["from another folder, and a write since", "docs/agent/advice.md", true],
  ])("leaves the text in no file after a rename %s", async (_, from, writes) => {
    const box = Sandbox.repo();
    box.commit({ [from]: playbookOf(`[a-1] ${PRIVATE}`, `[a-2] ${APPLES}`), "docs/x.md": "x\n" });
    await box.ok(["revert", "-p", from, "a-1", "-m", "Internal"]);
    box.write("playbooks/notes.txt", "");
    box.git("mv", from, "playbooks/team.md");
    box.git("commit", "-qm", "Rename");
    if (writes) await box.ok(["add", "-p", "team", BRIDGES]);
    const start = box.head();
    expect(await box.ok(["revert", "-p", "team", "a-1", "--forget"])).not.toContain("at HEAD");
    const files = box.git("ls-tree", "-r", "--name-only", "HEAD").split("\n");
    expect(files).toContain("docs/x.md");
    expect(files.filter((file) => box.git("show", `HEAD:${file}`).includes("Marmot"))).toEqual([]);
    expect(everything(box, `${start}..`)).not.toMatch(/^\+.*Marmot/m);
    expect(box.git("status", "--porcelain", "-uno")).toBe("");
    expect(await box.json(["list", "-p", "team", "--rejected"])).toMatchObject([
      { text: PRIVATE, why: "Internal" },
    ]);
  });

  test("names a file that is not ace's and has the text", async () => {
    const box = await Sandbox.withPlaybook(playbookOf(`[a-1] ${PRIVATE}`));
    box.commit({ "AGENTS.md": `- ${PRIVATE}\n` });
    expect(await box.ok(["revert", "a-1", "--forget"])).toContain("also at HEAD, in AGENTS.md.");
  });

  test("takes a lesson that waits on a request", async () => {
    const box = (await team()).member("one");
    await box.ok(["learn", "--pr"], teaching(PRIVATE));
    expect(await box.ok(["revert", box.idOf(PRIVATE, LEARN), "--forget"])).toContain(
      `origin/${LEARN}`,
    );
    expect(everything(box, "main")).not.toContain("Marmot");
  });
});
