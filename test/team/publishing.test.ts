import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, CANDLES, PNPM_RUN, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK } from "../support/sandbox.js";
import { team } from "../support/team.js";

const LEARN = "ace/learn/default";
const everything = (remote) => remote.git("log", "-p", "--all");
const published = (output) => /Publishing to .*(?:\n .*)*/.exec(output)?.[0] ?? "";
const waiting = async (box) => (await box.json(["review"])).map(({ bullet }) => bullet.text);

/** One run, and so one delta, that teaches this and to use pnpm. */
const withPnpm = (text) => ({ ...teaching(text), ...PNPM_RUN });

/** Leaves a log in the inbox, as the end hook does, and learns it with no background process. */
async function sessionEnds(box, run) {
  box.write("../session.json", JSON.stringify(run));
  const arrival = { transcript: box.path("../session.json"), playbook: PLAYBOOK, agent: "codex" };
  box.write(
    ".git/ace/inbox/session.json",
    JSON.stringify({ v: 1, ...arrival, at: "now", tries: 0 }),
  );
  await box.ok(["hook", "drain"]);
}

async function hooked(run = teaching(CANDLES), playbook?) {
  const { member, ...rest } = await team(playbook);
  const box = member("one");
  await box.ok(["hook", "install", "codex"]);
  await sessionEnds(box, run);
  return { box, member, ...rest };
}

describe.concurrent("a push lists", () => {
  test.each([[["sync", "--pr"]], [["sync", "--push"]], [["learn", "--review", "--push"]]])(
    "with %j what an earlier run left on the branch, once",
    async (args) => {
      const box = (await team()).member("one");
      await box.ok(["learn", "--review"], teaching(APPLES));
      expect(published(await box.ok(args, teaching(BRIDGES)))).toContain(APPLES);
      expect(published(await box.ok(args, teaching(CANDLES)))).not.toContain(APPLES);
    },
  );

  test("each change once, as the report that follows only refers to it", async () => {
    const box = (await team(playbookOf("[a-1] deprecated :: Wax the floor."))).member("one");
    const learned = await box.ok(["learn", "--pr"], teaching(APPLES));
    expect(published(learned)).toContain(APPLES);
    expect(learned.match(/^ {2}\+ \[/gm)).toHaveLength(1);
    expect((await box.ok(["refine", "--pr"])).match(/Wax the floor/g)).toHaveLength(1);
  });

  test("with learn --push what it sends to the branch", async () => {
    const box = (await team()).member("one");
    expect(published(await box.ok(["learn", "--push"], teaching(APPLES)))).toContain(APPLES);
  });

  test.each(["--pr", "--push"])("with learn %s --json before the remote answers", async (flag) => {
    const { remote, member } = await team();
    remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n");
    chmodSync(remote.path("hooks/pre-receive"), 0o755);
    const { status, stderr } = await member("one").ace(["learn", flag, "--json"], teaching(APPLES));
    expect(status).toBe(1);
    expect(published(stderr)).toContain(APPLES);
  });

  test("with refine --pr what it prunes", async () => {
    const box = (await team(playbookOf("[a-1] deprecated :: Wax the floor."))).member("one");
    expect(published(await box.ok(["refine", "--pr"]))).toContain("Wax the floor.");
  });
});

describe.concurrent("what a hook learned", () => {
  test("stays pending here while other lessons are pushed", async () => {
    const { box, remote, requests } = await hooked();
    expect(await box.ok(["learn", "--pr"], teaching(APPLES))).toContain("Kept back 1 lesson");
    const first = remote.git("rev-parse", LEARN);
    await box.ok(["learn", "--pr"], teaching(BRIDGES));
    expect(remote.git("rev-parse", `${LEARN}~`)).toBe(first);
    expect(everything(remote)).not.toContain("candles");
    expect(JSON.stringify(requests())).not.toContain("candles");
    expect(await waiting(box)).toEqual([APPLES, BRIDGES, CANDLES]);
    expect(await box.ok(["sync"])).not.toContain("differs");
  });

  test("makes no branch on the remote by itself, and nor do its votes", async () => {
    const run = { task: "Work", used: ["a-1"], outcome: { success: true, feedback: CANDLES } };
    const { box, remote } = await hooked(run, playbookOf("[a-1] Round last."));
    expect(await box.ok(["sync", "--push"])).toContain("Kept back 1 lesson and votes on 1 bullet");
    expect(remote.git("branch", "--list", "ace/*")).toBe("");
  });

  test("is published a lesson at a time, as review --pr accepts it", async () => {
    const { box, remote } = await hooked(withPnpm(CANDLES));
    const output = await box.ok(["review", "--pr", "--accept", box.idOf("pnpm", LEARN)]);
    expect(published(output)).toContain("pnpm");
    expect(everything(remote)).toContain("pnpm");
    await box.ok(["review", "--pr", "--reject", box.idOf(CANDLES, LEARN)]);
    expect(everything(remote)).not.toContain("candles");
    expect(await waiting(box)).toEqual([expect.stringContaining("pnpm")]);
  });

  test("keeps a later vote for it, though the rest of that delta is pushed", async () => {
    const { box, remote } = await hooked();
    await box.ok(["learn", "--pr"], withPnpm(CANDLES));
    expect(everything(remote)).toContain("pnpm");
    expect(everything(remote)).not.toContain("candles");
    await box.ok(["review", "--pr", "--accept", "all"]);
    expect(remote.git("show", `${LEARN}:${PLAYBOOK}`)).toContain(
      `helpful=1 harmful=0 :: ${CANDLES}`,
    );
  });

  test("outlasts a teammate's push and the request's merge, and is never taken for rejected", async () => {
    const { box, member } = await hooked();
    await box.ok(["learn", "--pr"], teaching(APPLES));
    const mate = member("two");
    await mate.ok(["learn", "--pr"], teaching(BRIDGES));
    await box.ok(["sync", "--pr"]);
    mate.git("merge", "--squash", LEARN);
    mate.git("commit", "-qm", "Lessons");
    mate.git("push", "-q", "origin", "main", `:${LEARN}`);
    box.git("pull", "-q");
    await box.ok(["sync", "--pr"]);
    expect(await waiting(box)).toEqual([CANDLES]);
    await box.ok(["review", "--accept", "all"]);
    expect(await box.texts()).toEqual([APPLES, BRIDGES, CANDLES]);
    expect(box.trailers()[0].unreviewed).toBeUndefined();
  });
});

test.concurrent("what was on a branch that the remote deleted is pushed again only once accepted", async () => {
  const { remote, member } = await team();
  const [author, mate] = [member("author"), member("mate")];
  await author.ok(["learn", "--pr"], teaching(CANDLES));
  await mate.ok(["sync", "--pr"]);
  remote.git("update-ref", "-d", `refs/heads/${LEARN}`);
  expect(await mate.ok(["sync", "--pr"])).toContain("Kept back 1 lesson");
  await author.ok(["learn", "--pr"], teaching(APPLES));
  await author.ok(["sync", "--pr"]);
  await mate.ok(["sync", "--pr"]);
  expect(everything(remote)).not.toContain("candles");
  await author.ok(["review", "--pr", "--accept", "all"]);
  expect(remote.git("show", `${LEARN}:${PLAYBOOK}`)).toContain(CANDLES);
});
