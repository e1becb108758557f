import { describe, expect, test } from "vitest";
import { protectedTeam } from "../support/protected-team.js";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const LEARN = "ace/learn/default";
const ID = "str-00001";
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const playbookWith = (marks = "", text = APPLES) =>
  `## Strategies\n\n[${ID}] helpful=0 harmful=0${marks} :: ${text}\n`;
const proposed = (box) => box.git("show", `${LEARN}:${PLAYBOOK}`);

describe.concurrent("a person's proposal", () => {
  test("to edit a secret out does not write the secret again", async () => {
    const { remote, member, requests } = await protectedTeam(playbookWith("", `Use ${SECRET}.`));
    const said = await member("one").ok(["edit", ID, "--text", "Use a token.", "--pr"]);
    expect(said).toContain("still in history");
    expect(said).not.toContain(SECRET);
    expect(remote.git("log", `main..${LEARN}`)).not.toContain(SECRET);
    expect(JSON.stringify(requests())).not.toContain(SECRET);
  });

  test("to forget a bullet can be turned down in another clone", async () => {
    const { remote, member } = await protectedTeam(playbookWith());
    await member("one").ok(["revert", ID, "--forget", "--pr"]);
    await member("two").ok(["review", "--pr", "--reject", ID]);
    expect(proposed(remote)).toContain(APPLES);
  });

  test("lifts a rejection, also from a branch that has that rejection", async () => {
    const { remote, member, onMain, forge } = await protectedTeam(playbookWith());
    await onMain("add", BRIDGES);
    await onMain("revert", forge.idOf(BRIDGES));
    const box = member("one");
    box.commit({ "src/app.js": "two\n" });
    await box.ok(["add", BRIDGES, "--pr"]);
    expect(proposed(remote)).toContain(BRIDGES);
  });

  test("is not pushed again unasked once its branch was deleted from the remote", async () => {
    const { remote, member } = await protectedTeam(playbookWith());
    const box = member("one");
    await box.ok(["revert", ID, "--pr"]);
    remote.git("branch", "-D", LEARN);
    expect(await box.ok(["add", BRIDGES, "--pr"])).toContain("Kept back 1");
    expect(proposed(remote)).toContain(APPLES);
    await box.ok(["review", "--pr", "--accept", ID]);
    expect(proposed(remote)).not.toContain(APPLES);
  });

  test.each([" held", " contested"])("to revert a%s bullet is its one item", async (flag) => {
    const box = await Sandbox.withPlaybook(playbookWith(flag).replace("harmful=0", "harmful=3"));
    await box.ok(["revert", ID, "--review"]);
    await box.ok(["review", "--reject", ID]);
    expect(box.read()).toContain(APPLES);
  });

  test("to revert a pending lesson can be accepted, and then it is not learned again", async () => {
    const box = await Sandbox.withPlaybook(playbookWith());
    await box.ok(["learn", "--review"], teaching(BRIDGES));
    const id = box.idOf(BRIDGES, LEARN);
    await box.ok(["revert", id, "--review"]);
    await box.ok(["review", "--accept", id]);
    await box.ok(["learn"], teaching(BRIDGES, "Again"));
    expect(box.read()).not.toContain(BRIDGES);
  });
});
