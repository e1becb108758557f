import { describe, expect, test } from "vitest";
import { protectedTeam } from "../support/protected-team.js";
import { APPLES, BRIDGES, CANDLES, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const LEARN = "ace/learn/default";
const REJECTED = "playbooks/default.rejected.md";
const [A, B] = ["str-00001", "str-00002"];
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const START = `## Strategies\n\n[${A}] helpful=0 harmful=0 :: ${APPLES}\n\n[${B}] helpful=0 harmful=0 :: ${BRIDGES}\n`;
const proposed = (box) => box.git("show", `${LEARN}:${PLAYBOOK}`);
const waiting = async (box, ...args) => (await box.json(["review", ...args])).map(({ id }) => id);

describe.concurrent("a person's changes, with --pr", () => {
  test.each(["merge", "rebase", "squash", "title-only squash"])(
    "share one request, outlast a moving main, and land by a %s",
    async (how) => {
      const { remote, member, requests, forge, merge } = await protectedTeam(START);
      const [one, two] = [member("one"), member("two")];
      const head = one.head();
      one.write("../notes.md", "- Name branches for their job.\n");
      const reverted = await one.json(["revert", A, "--pr", "-m", "We weigh them now"]);
      expect(reverted.pullRequest.status).toBe("opened");
      await two.ok(["edit", B, "--text", "Count bridges once.", "--pr"]);
      forge.commit({ "src/app.js": "two\n" });
      forge.git("push", "-q");
      await one.ok(["vote", B, "helpful", "--pr"]);
      await two.ok(["add", CANDLES, "--paths", "shop/", "--pr"]);
      const { files, branch } = await one.json(["import", "../notes.md", "--pr"]);
      expect(branch).toBe(LEARN);
      expect(files[0].commit).toBe(remote.git("rev-parse", LEARN));
      await one.ok(["sync"]);
      expect(one.head()).toBe(head);
      expect(requests().map(({ title }) => title)).toEqual([
        "Changes to the default playbook: 2 added, 1 updated, 1 removed, votes on 1 bullet",
      ]);
      expect(requests()[0].body).toContain(`<del>${APPLES}</del> | We weigh them now |`);

      merge(how);
      for (const box of [one, two]) {
        box.git("pull", "-q");
        await box.ok(["sync"]);
        expect(box.head()).toBe(remote.git("rev-parse", "main"));
        expect(box.git("branch", "--list", LEARN)).toBe("");
      }
      expect(two.read()).toContain(`[${B}] helpful=1 harmful=0 :: Count bridges once.`);
      expect(two.read()).toContain(`paths=shop/** :: ${CANDLES}`);
      expect(two.read(REJECTED)).toContain("why=We+weigh+them+now");
      await two.ok(["learn"], teaching(APPLES));
      expect(two.read()).not.toContain(APPLES);
    },
  );

  test("an edit stands over a newer wording, and its undoing restores that one", async () => {
    const { remote, member, onMain } = await protectedTeam(START);
    const box = member("one");
    await box.ok(["edit", A, "--text", "Weigh apples.", "--pr"]);
    await box.ok(["edit", B, "--text", "Weigh bridges.", "--pr"]);
    await box.ok(["review", "--pr", "--reject", B]);
    await onMain("edit", A, "--text", "Peel apples.");
    await onMain("edit", B, "--text", "Paint bridges.");
    await box.ok(["sync", "--pr"]);
    expect(proposed(remote)).toContain("Weigh apples.");
    expect(proposed(remote)).toContain("Paint bridges.");
  });

  test("advice that reached main meanwhile stays one bullet, and imports keep apart", async () => {
    const { remote, member, onMain, forge } = await protectedTeam(START);
    const box = member("one");
    box.write("../a.txt", "[shr-00001] helpful=0 harmful=0 :: Name branches well.\n");
    forge.write("../b.txt", "[shr-00001] helpful=0 harmful=0 :: Tag each release.\n");
    await box.ok(["add", CANDLES, "--pin", "--section", "Shop", "--pr"]);
    await box.ok(["import", "../a.txt", "--pr"]);
    await box.ok(["vote", "shr-00001", "helpful", "--pr"]);
    await onMain("add", CANDLES);
    await onMain("import", "../b.txt");
    await box.ok(["sync", "--pr"]);
    expect(proposed(remote).match(/.*candles.*/g)).toEqual([expect.stringContaining("pinned")]);
    expect(proposed(remote)).toContain("helpful=1 harmful=0 :: Name branches well.");
    expect(proposed(remote)).toContain("helpful=0 harmful=0 :: Tag each release.");
  });

  test("a commit's votes are taken back once, and a log's lessons go by --source", async () => {
    const { remote, member, onMain, forge } = await protectedTeam(START);
    forge.write("../run.json", JSON.stringify(teaching(CANDLES)));
    await onMain("learn", "../run.json");
    await onMain("vote", A, "helpful");
    await onMain("vote", A, "helpful");
    const [box, commit] = [member("one"), forge.head()];
    await box.ok(["revert", commit, "--pr"]);
    await box.ok(["revert", "--source", "run.json", "--pr"]);
    await onMain("revert", commit);
    await box.ok(["sync", "--pr"]);
    expect(proposed(remote)).toContain(`[${A}] helpful=1 `);
    expect(proposed(remote)).not.toContain(CANDLES);
    expect(remote.git("show", `${LEARN}:${REJECTED}`)).toContain(CANDLES);
  });

  test("a commit can be reverted by the name that it had before a replay", async () => {
    const { remote, member, onMain } = await protectedTeam(START);
    const box = member("one");
    const { commit } = await box.json(["edit", A, "--text", "Weigh apples.", "--pr"]);
    await onMain("vote", B, "helpful");
    await box.ok(["revert", commit, "--pr"]);
    expect(proposed(remote)).toContain(APPLES);
  });

  test("rejecting a proposed revert keeps the bullet, and records no rejection", async () => {
    const { remote, member } = await protectedTeam(START);
    await member("one").ok(["revert", A, "--pr"]);
    const reviewer = member("two");
    expect(await waiting(reviewer, "--pr")).toEqual([A]);
    await reviewer.ok(["review", "--pr", "--reject", A]);
    expect(proposed(remote)).toContain(APPLES);
    expect(remote.git("show", `${LEARN}:${REJECTED}`)).not.toContain(A);
    expect(await waiting(reviewer, "--pr")).toEqual([]);
  });

  test("--forget sends neither the text of an unpushed lesson nor one in the request's body", async () => {
    const { remote, member, requests } = await protectedTeam(START);
    const box = member("one");
    await box.ok(["learn", "--review"], teaching(CANDLES));
    const head = box.head();
    await box.ok(["revert", box.idOf(CANDLES, LEARN), "--forget", "--pr"]);
    expect(requests()[0].title).toBe("Changes to the default playbook: 1 rejected");
    await box.ok(["edit", A, "--text", "Weigh apples.", "--pr"]);
    await box.ok(["revert", A, "--forget", "--pr", "-m", `It leaked ${SECRET}`]);
    await box.ok(["sync"]);
    expect(box.head()).toBe(head);
    expect(JSON.stringify(requests())).not.toMatch(/candles|apples/);
    expect(remote.git("show", `${LEARN}:${REJECTED}`)).not.toContain("apples");
    expect(remote.git("log", "-p", "--all")).not.toMatch(/candles|ghp_/);
  });

  test("a push that fails says where the change is, and how to send it", async () => {
    const { remote, member } = await protectedTeam(START);
    const box = member("one");
    const hook = remote.read("hooks/update");
    remote.write("hooks/update", "#!/bin/sh\nexit 1\n");
    const { status, stderr } = await box.ace(["vote", A, "helpful", "--pr"]);
    expect(status).toBe(1);
    expect(stderr).toContain(`safe on ${LEARN}. \`ace sync --pr\``);
    remote.write("hooks/update", hook);
    await box.ok(["sync", "--pr"]);
    expect(proposed(remote)).toContain(`[${A}] helpful=1 `);
  });

  test("a hint keeps --pr, and a playbook's quoted path from the present folder", async () => {
    const box = (await protectedTeam(START)).member("one").at("src");
    const own = ["-p", "../our notes.md", "--pr"];
    const { bullet } = await box.json(["add", "Always use tabs.", ...own]);
    expect(await box.ok(["add", "Never use tabs.", ...own])).toContain(
      `\`ace revert ${bullet.id} --pr -p '../our notes.md'\``,
    );
    expect((await box.ace(["revert", "str-9", ...own])).stderr).toContain(
      "`ace log -p '../our notes.md'` shows what can be reverted, and `ace review --pr -p '../our notes.md'`",
    );
  });
});

describe.concurrent("a person's changes, with --review", () => {
  test("wait for review, which accepts or rejects each", async () => {
    const box = await Sandbox.withPlaybook(START);
    const head = box.head();
    expect(await box.ok(["revert", A, "--review"])).toContain(`It waits on ${LEARN}`);
    await box.ok(["revert", B, "--onto", "main", "-m", "No bridges"]);
    await box.ok(["add", CANDLES, "--review"]);
    await box.ok(["sync"]);
    expect(box.head()).toBe(head);
    await box.ok(["review", "--accept", "all", "--reject", A]);
    expect(await box.texts()).toEqual([APPLES, CANDLES]);
    expect(await box.json(["list", "--rejected"])).toMatchObject([{ id: B, why: "No bridges" }]);
    expect(box.git("branch", "--list", LEARN)).toBe("");
  });

  test("a revert is not written to the base when its bullet has been pruned there", async () => {
    const box = await Sandbox.withPlaybook(START.replace("harmful=0", "harmful=5"));
    await box.ok(["revert", A, "--review"]);
    const bullet = (await box.json(["list"])).find(({ id }) => id === A);
    const pruned = box.read().replace(/.*apples.*\n/, "");
    box.commitAsLearned(pruned, [{ op: "remove", id: A, reason: "prune", bullet }]);
    const head = box.head();
    await box.ok(["sync"]);
    expect(box.head()).toBe(head);
    expect(box.git("show", `${LEARN}:${REJECTED}`)).toContain(APPLES);
  });

  test("a pending bullet is changed only with the flag, and the error says so", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.write("../run.json", JSON.stringify(teaching(CANDLES)));
    await box.ok(["learn", "../run.json", "--review"]);
    const id = box.idOf(CANDLES, LEARN);
    for (const args of [
      ["edit", id, "--pin"],
      ["vote", id, "helpful"],
      ["revert", id],
      ["revert", LEARN],
      ["revert", "--source", "run.json"],
    ])
      expect((await box.ace(args)).stderr).toContain(`only pending, on ${LEARN}. Add --review`);
    box.commit({ "src/app.js": "two\n" });
    const [tip, reword] = [box.git("rev-parse", LEARN), ["edit", id, "--text", "Snuff candles."]];
    expect(await box.ok([...reword, "--review", "--dry-run"])).toContain("Snuff");
    expect(box.git("rev-parse", LEARN)).toBe(tip);
    await box.ok([...reword, "--review"]);
    await box.ok(["review", "--accept", id]);
    expect(await box.texts()).toContain("Snuff candles.");
  });

  test("accepting all keeps a person's bullet over the lesson that it opposes", async () => {
    const box = await Sandbox.withPlaybook(START);
    await box.ok(["learn"], teaching(CANDLES));
    expect(box.read()).toContain(CANDLES);
    await box.ok(["add", "Never count candles twice.", "--review"]);
    await box.ok(["review", "--accept", "all"]);
    expect((await box.ok(["render"])).match(/\w+ count candles/g)).toEqual(["Never count candles"]);
  });

  test("an edit does not carry a pending secret along", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.git("checkout", "-qb", LEARN);
    box.commit({ [PLAYBOOK]: `${START}\n[str-00003] helpful=0 harmful=0 :: Use ${SECRET}.\n` });
    box.git("checkout", "-q", "main");
    const { stderr } = await box.ace(["edit", "str-00003", "--text", "Use a token.", "--review"]);
    expect(stderr).toContain("`ace revert str-00003 --review`");
  });
});
