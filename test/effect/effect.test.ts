import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { failed, playbookOf, ran } from "../support/runs.js";
import { jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const STUMBLES = [failed("stat -c %s a", "stat: illegal option -- c"), ran("stat -f %z a")];
const FOLLOWS = [ran("stat -f %z a")];
const STUCK = [failed("zap", "zap: <b>the wheel</b> is stuck")];
const STOPPED = "failed in 8 of 8 runs before, 0 of 10 since";

const inMonth = (month, steps, count = 10) =>
  Array.from({ length: count }, (_, at) => ({
    task: `Task ${month} ${at}`,
    time: `2026-0${month}-${10 + at}T09:00:00Z`,
    steps,
  }));

/** The lesson is learned from January, and its block is committed on the first of February. */
async function withBlock(february, file = "AGENTS.md") {
  const box = await Sandbox.withPlaybook();
  box.write("../january.jsonl", jsonLines(inMonth(1, STUMBLES)));
  box.write("../february.jsonl", jsonLines(february));
  await box.ok(["learn", "../january.jsonl"]);
  await box.ok(["render", "--into", file]);
  box.git("add", file);
  box.git("commit", "-qm", "Add the block", "--date", "2026-02-01T00:00:00Z");
  return { box, id: (await box.json(["list"]))[0].id };
}

describe.concurrent("effect", () => {
  test("reads logs and a block's history, and writes nothing", async () => {
    const { box } = await withBlock(inMonth(2, FOLLOWS), "règles d'équipe.md");
    const recorded = () =>
      readdirSync(box.path(".git/ace/runs")).map((name) => box.read(`.git/ace/runs/${name}`));
    const [head, record] = [box.head(), recorded()];
    const printed = await box.ok(["effect", "../january.jsonl", "../february.jsonl"]);
    expect(printed).toMatch(/^stopped \[tool-/);
    expect(printed).toMatch(new RegExp(`${STOPPED} \\(\\d+ tokens\\)`));
    expect(printed).toContain("no experiment");
    expect(box.head()).toBe(head);
    expect(recorded()).toEqual(record);
  });

  test("on record opens the report, and is part of a bullet's story", async () => {
    const { box, id } = await withBlock([...inMonth(2, FOLLOWS), ...inMonth(3, STUCK, 2)]);
    expect(await box.ok(["report"])).toContain("Not measured yet: no run on record is known");
    await box.ok(["learn", "../february.jsonl"]);
    expect((await box.json(["effect"])).bullets[0].verdict).toBe("stopped");
    expect(await box.ok(["show", id])).toContain(`Effect: stopped, ${STOPPED}.`);
    const report = await box.ok(["report"]);
    expect(report).toContain("1 failure stopped");
    expect(report).toMatch(/Recurs with no bullet\n.*the wheel/);
    await box.ok(["report", "--html", "page.html"]);
    const page = readFileSync(box.path("page.html"), "utf8");
    expect(page).toContain(`Its failure over time: ${STOPPED}`);
    expect(page).not.toContain("<b>the wheel");
  });

  test("a failure in a run that had the block is no vote, and the bullet is ignored", async () => {
    const { box } = await withBlock(inMonth(2, STUMBLES));
    const [before] = await box.json(["list"]);
    await box.ok(["learn", "../february.jsonl"]);
    expect((await box.json(["list"]))[0].helpful).toBe(before.helpful);
    expect((await box.json(["effect"])).bullets[0].verdict).toBe("ignored");
    const [{ reason }] = (await box.json(["refine"])).toReword;
    expect(reason).toBe("it is ignored: failed in 8 of 8 runs before, 10 of 10 since");
    box.write(PLAYBOOK, box.read().replace("fails here", "never works on this machine: it fails"));
    box.git("commit", "-qam", "Reword it", "--date", "2026-03-01T00:00:00Z");
    expect((await box.json(["effect"])).bullets[0].verdict).toBe("unknown");
  });

  test("new words are not judged by runs that read the old ones in a block", async () => {
    const { box } = await withBlock(inMonth(3, STUMBLES));
    const verdictWith = async (...logs) =>
      (await box.json(["effect", "../january.jsonl", ...logs])).bullets[0].verdict;
    box.write(PLAYBOOK, box.read().replace("fails here", "never works on this machine: it fails"));
    box.git("commit", "-qam", "Reword it", "--date", "2026-03-01T00:00:00Z");
    box.write("AGENTS.md", `Be brief.\n\n${box.read("AGENTS.md")}`);
    box.git("commit", "-qam", "Change the rest of the file", "--date", "2026-03-02T00:00:00Z");
    expect(await verdictWith("../february.jsonl")).toBe("unknown");
    await box.ok(["render", "--into", "AGENTS.md"]);
    box.git("commit", "-qam", "Refresh the block", "--date", "2026-04-01T00:00:00Z");
    box.write("../april.jsonl", jsonLines(inMonth(4, FOLLOWS)));
    expect(await verdictWith("../february.jsonl", "../april.jsonl")).toBe("stopped");
  });

  test("a rewording that was taken back leaves the block's runs counted", async () => {
    const { box } = await withBlock(inMonth(4, FOLLOWS));
    const before = box.read();
    box.write(PLAYBOOK, before.replace("fails here", "never works on this machine: it fails"));
    box.git("commit", "-qam", "Reword it", "--date", "2026-03-01T00:00:00Z");
    box.write(PLAYBOOK, before);
    box.git("commit", "-qam", "Take that back", "--date", "2026-03-02T00:00:00Z");
    const { bullets } = await box.json(["effect", "../january.jsonl", "../february.jsonl"]);
    expect(bullets[0].verdict).toBe("stopped");
  });

  test("refine proposes to prune what harms under a holdout, and the report lists what is stale", async () => {
    const bullets = ["[str-1] Guess the port.", "[str-2] Read `docs/ports.md` first."];
    const box = Sandbox.repo();
    box.write("docs/ports.md", "80\n");
    box.git("add", ".");
    box.git("commit", "-qm", "List the ports");
    box.write(PLAYBOOK, playbookOf(...bullets));
    await box.ok(["init"]);
    box.git("mv", "docs/ports.md", "docs/network.md");
    box.git("commit", "-qm", "Rename the list");
    const runs = Array.from({ length: 40 }, (_, at) => ({
      task: `Task ${at}`,
      ...(at % 2 ? { shown: ["str-1"], withheld: [] } : { withheld: ["str-1"] }),
      outcome: { reward: at % 2 ? 0.2 : 0.9 },
    }));
    await box.ok(["learn"], runs);
    expect(await box.ok(["report"])).toMatch(/Stale\n.*str-2.*\n.*is now `docs\/network.md`/);
    expect(await box.ok(["show", "str-2"])).toContain(
      "It is stale: it names the file `docs/ports.md`, which is now `docs/network.md`.",
    );
    expect((await box.json(["show", "str-1"])).stale).toEqual([]);
    expect(await box.ok(["refine"])).toContain(
      "it harms: scored 20% in 20 runs with it, 90% in 20",
    );
  });

  test("is in a pull request's table", async () => {
    const { member, requests } = await team();
    const box = member("author");
    await box.ok(["learn", "--pr"], inMonth(1, STUMBLES));
    expect(requests()[0].body).toContain("Effect: unknown, failed in 8 of 8 runs without it");
  });

  test("with no run, says what would measure it", async () => {
    const box = await Sandbox.withPlaybook(playbookOf("[str-1] Count twice."));
    expect(await box.ok(["effect"])).toContain("Not measured yet");
    expect(await box.ok(["show", "str-1"])).toContain("`ace learn` records runs");
  });
});

describe.concurrent("a failed outcome", () => {
  const runs = (count, success, used) =>
    Array.from({ length: count }, (_, at) => ({
      task: `${success} ${used} ${at}`,
      used,
      outcome: { success },
    }));
  async function harmfulAfter(logs) {
    const box = await Sandbox.withPlaybook(
      playbookOf("[str-1] helpful=0 harmful=0 :: Count twice."),
    );
    await box.ok(["learn"], logs);
    return (await box.json(["list"]))[0].harmful;
  }

  test("is a harmful vote once runs that used the bullet fail clearly more", async () => {
    const logs = [...runs(20, true, []), ...runs(2, false, []), ...runs(12, false, ["str-1"])];
    expect(await harmfulAfter(logs)).toBeGreaterThan(0);
  });

  test("is none while the others fail as often, or there are no others", async () => {
    const used = [...runs(4, true, ["str-1"]), ...runs(16, false, ["str-1"])];
    expect(await harmfulAfter([...runs(5, true, []), ...runs(15, false, []), ...used])).toBe(0);
    expect(await harmfulAfter(used)).toBe(0);
  });
});
