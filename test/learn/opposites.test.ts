import { describe, expect, test } from "vitest";
import { playbookOf, teaching } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

const [ALWAYS, NEVER] = ["Always", "Never"].map((word) => `${word} squash the commits.`);
const rendered = async (box) => (await box.ok(["render"])).match(/(?:Always|Never) squash.*/g);
const pairsIn = async (box) =>
  (await box.json(["check"])).findings.filter(({ kind }) => kind === "opposite");

describe.concurrent("opposite bullets", () => {
  test("the newer lesson is held, and accepting it retires the older", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn"], teaching(ALWAYS));
    expect(await box.ok(["learn"], teaching(NEVER))).toContain("it says the opposite of");
    expect(await rendered(box)).toEqual([ALWAYS]);
    await box.ok(["review", "--accept", "all"]);
    expect(await rendered(box)).toEqual([NEVER]);
  });

  test.each(["before", "after"])(
    "accepting from a review branch retires an opposite that was added %s",
    async (when) => {
      const box = await Sandbox.withPlaybook();
      if (when === "before") await box.ok(["add", ALWAYS]);
      await box.ok(["learn", "--review"], teaching(NEVER));
      if (when === "after") await box.ok(["add", ALWAYS]);
      expect(await box.ok(["review"])).toMatch(/retires.*Always squash/);
      await box.ok(["review", "--accept", "all"]);
      expect(await rendered(box)).toEqual([NEVER]);
    },
  );

  test("after a merge of two lessons, the next write holds the newer", async () => {
    const box = await Sandbox.withPlaybook();
    box.git("branch", "other");
    await box.at(".", { GIT_AUTHOR_DATE: "2020-01-01T00:00:00Z" }).ok(["learn"], teaching(ALWAYS));
    box.git("switch", "-q", "other");
    await box.ok(["learn"], teaching(NEVER));
    box.git("merge", "--no-edit", "main");
    expect(await pairsIn(box)).toHaveLength(1);
    expect((await box.ace(["add", "Be brief."])).stderr).toContain("It is now held");
    expect(await rendered(box)).toEqual([ALWAYS]);
  });

  test("a person's pair is reported and stays, while a lesson makes way for a person", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn"], teaching(ALWAYS));
    expect(await box.ok(["add", NEVER])).toContain("That one is now held");
    expect(await rendered(box)).toEqual([NEVER]);
    expect(await box.ok(["add", ALWAYS])).toContain("both are rendered");
    await box.ok(["add", "Be brief."]);
    expect(await rendered(box)).toHaveLength(2);
    expect(await pairsIn(box)).toMatchObject([{ level: "warning" }]);
  });

  test("nothing takes the place of a pinned bullet", async () => {
    const box = await Sandbox.withPlaybook(
      playbookOf(`[a-1] helpful=0 harmful=0 pinned :: ${ALWAYS}`),
    );
    expect(await box.ok(["learn"], teaching(NEVER))).toContain("opposite of a-1, which is pinned");
    box.write("../rules.md", `- ${NEVER}\n`);
    expect((await box.ace(["import", "../rules.md"])).stderr).toContain("so it is held");
    expect((await box.ace(["review", "--accept", "all"])).stderr).toContain("which is pinned");
    expect(await rendered(box)).toEqual([ALWAYS]);
  });
});
