import { describe, expect, test } from "vitest";
import { APPLES, playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const REJECTED = "playbooks/default.rejected.md";
const VALUE = "Hunter2x9z";
const SECRET = `Connect with \`mysql -u root -p${VALUE}\`.`;
const line = (marks, text = SECRET, id = "a-1") => `[${id}] ${marks} :: ${text}`;
const LIVE = playbookOf(line("helpful=0 harmful=0"));
const DEPRECATED = playbookOf(line("helpful=0 harmful=0 deprecated"));

/** The messages and the added lines of every commit since `start`. */
const writtenSince = (box, start) =>
  box
    .git("log", "-p", "-U0", "--all", `^${start}`)
    .split("\n")
    .filter((each) => !/^(?:-|@@)/.test(each))
    .join("\n");

describe.concurrent("a pushed bullet with a password", () => {
  test.each([
    ["revert", LIVE, ["revert", "a-1", "-m", `${VALUE} must not be here`]],
    ["review", playbookOf(line("helpful=0 harmful=0 held")), ["review", "--reject", "a-1"]],
    ["a prune", DEPRECATED, ["refine"]],
    [
      "a merge",
      playbookOf(line("helpful=0 harmful=0"), line("helpful=0 harmful=0", SECRET, "a-2")),
      ["refine"],
    ],
  ])("is not written again by %s, which says where it still is", async (_, playbook, args) => {
    const box = (await team(playbook)).member("one");
    const start = box.head();
    const { stdout, stderr } = await box.ace(args);
    expect(writtenSince(box, start)).toContain("(fingerprint ");
    expect(writtenSince(box, start)).not.toContain(VALUE);
    expect(stdout + stderr).not.toContain(VALUE);
    expect(stdout + stderr).toContain(`still in history, in ${start.slice(0, 7)}`);
  });

  test("passes ace check once it is reverted", async () => {
    const box = (await team(LIVE)).member("one");
    await box.ok(["revert", "a-1"]);
    await box.ok(["check"]);
  });

  test.each([
    ["rejects it", playbookOf(line("helpful=0 harmful=0 held")), ["review", "--reject", "a-1"]],
    ["prunes it", DEPRECATED, ["refine"]],
  ])("is not in the request that %s", async (_, playbook, args) => {
    const { remote, member, requests } = await team(playbook);
    const start = remote.head();
    await member("one").ok([...args, "--pr"]);
    expect(requests()).toHaveLength(1);
    expect(JSON.stringify(requests())).not.toContain(VALUE);
    expect(writtenSince(remote, start)).not.toContain(VALUE);
  });

  test("is pruned by a review, and another clone can undo that", async () => {
    const box = await Sandbox.withPlaybook(DEPRECATED);
    const start = box.head();
    await box.ok(["refine"]);
    await box.ok(["review", "--accept", "all"]);
    expect(await box.texts()).toEqual([]);
    expect(writtenSince(box, start)).not.toContain(VALUE);
    const other = box.clone("other");
    await other.ok(["revert", "HEAD"]);
    expect(other.read()).toContain(line("helpful=0 harmful=0 deprecated"));
  });

  test("stays, with no copy in the rejected file, when a teammate rejects its prune", async () => {
    const { remote, member } = await team(DEPRECATED);
    await member("one").ok(["refine", "--pr"]);
    await member("two").ok(["review", "--pr", "--reject", "all"]);
    expect(remote.git("show", `ace/refine/default:${PLAYBOOK}`)).toContain(SECRET);
    expect(remote.git("show", `ace/refine/default:${REJECTED}`)).toMatch(/kept.*fingerprint/);
  });

  test("loses its text in an earlier release's entry when it is reverted again", async () => {
    const box = await Sandbox.withPlaybook();
    box.commit({ [REJECTED]: LIVE });
    await box.ok(["revert", "a-1"]);
    expect(box.read(REJECTED)).not.toContain(VALUE);
  });

  test("is not quoted when the edit that put it in is reverted", async () => {
    const box = await Sandbox.withPlaybook(playbookOf(line("helpful=0 harmful=0", APPLES)));
    box.commit({ [PLAYBOOK]: LIVE });
    const start = box.head();
    await box.ok(["revert", "HEAD"]);
    expect(await box.texts()).toEqual([APPLES]);
    expect(writtenSince(box, start)).not.toContain(VALUE);
  });
});

test.concurrent.each([
  ["an address", "Ask jane.roe@marmot-mail.com first.", "jane.roe"],
  ["what the config names", "Bill account ACME-4471 first.", "ACME-4471"],
])("a bullet with %s is rejected by its fingerprint", async (_, text, value) => {
  const box = await Sandbox.withPlaybook(playbookOf(line("helpful=0 harmful=0", text)));
  box.commit({ "ace.config.json": JSON.stringify({ redact: ["ACME-\\d+"] }) });
  const start = box.head();
  await box.ok(["revert", "a-1"]);
  expect(writtenSince(box, start)).not.toContain(value);
});
