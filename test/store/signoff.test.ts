import { expect, test } from "vitest";
import { redate } from "../../src/git/redate.js";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const CONFIG = { "ace.config.json": '{"signoff": true}' };
const ME = "Test User <test@example.com>";
const ANN = { GIT_AUTHOR_NAME: "Ann", GIT_AUTHOR_EMAIL: "ann@example.com" };

/** As Git reads them, for each commit from the oldest on. */
const signoffs = (box, range) =>
  box
    .git(
      "log",
      "--reverse",
      "--format=%an: %(trailers:key=Signed-off-by,valueonly,separator=%x2C)",
      range,
    )
    .split("\n");

test.each(["sha1", "sha256"])("each commit is signed off, with %s objects", async (format) => {
  const box = Sandbox.repo(`--object-format=${format}`);
  box.commit(CONFIG);
  const start = box.head();
  await box.ok(["learn"], teaching(APPLES));
  expect(box.trailers()).toMatchObject([{ kind: "learn" }]);
  await box.ok(["revert", box.idOf(APPLES), "-m", "Signed-off-by: Boss <boss@example.com>"]);
  expect(signoffs(box, `${start}..`)).toEqual(Array(3).fill(`Test User: ${ME}`));
  expect(await box.ok(["learn"], teaching(APPLES))).toContain("already learned");
});

test("a replay signs once, and never in another's name", async () => {
  const box = await Sandbox.withPlaybook();
  box.commit(CONFIG);
  await box.ok(["learn", "--review"], teaching(APPLES));
  box.git("checkout", "-q", "ace/learn/default");
  const ann = box.at(".", ANN);
  const signed = "Say more\n\nSigned-off-by: Ann <ann@example.com>";
  ann.commit({ [PLAYBOOK]: `${box.read()}\n[a-1] ${BRIDGES}\n` }, signed);
  ann.commit({ [PLAYBOOK]: `${box.read()}\n[a-2] Be brief.\n` }, "Note: be brief");
  box.git("checkout", "-q", "main");
  for (const text of ["two\n", "three\n"]) {
    box.commit({ "src/app.js": text });
    await box.ok(["sync"]);
    expect(signoffs(box, "main..ace/learn/default")).toEqual([
      `Test User: ${ME}`,
      "Ann: Ann <ann@example.com>",
      `Ann: ${ME}`,
    ]);
  }
});

test("with no identity nothing is committed, and a piped log is kept", async () => {
  const box = Sandbox.empty({ identity: false });
  box.git("init", "-q");
  box.write("ace.config.json", CONFIG["ace.config.json"]);
  const { status, stderr } = await box.ace(["learn"], teaching(APPLES));
  expect([status, box.git("for-each-ref")]).toEqual([1, ""]);
  expect(stderr).toContain("Set `git config user.name`");
  box.git("config", "user.name", "Ann");
  box.git("config", "user.email", "ann@example.com");
  await box.ok(["learn", "--queued"]);
  expect(signoffs(box, "HEAD")).toEqual(Array(2).fill("Ann: Ann <ann@example.com>"));
});

test("a teammate's lesson keeps their sign-off when it is replayed and accepted", async () => {
  const box = await Sandbox.withPlaybook();
  box.commit(CONFIG);
  await box.at(".", ANN).ok(["learn", "--review"], teaching(APPLES));
  box.commit({ "src/app.js": "two\n" });
  await box.ok(["sync"]);
  await box.ok(["review", "--accept", "all"]);
  expect(signoffs(box, "HEAD~..")).toEqual(["Ann: Ann <ann@example.com>"]);
});

test("a redated commit is signed off once", async () => {
  const box = Sandbox.repo();
  box.git("config", "user.name", "Test User");
  box.git("config", "user.email", "test@example.com");
  const again = (commit) => redate({ root: box.dir }, commit, { signoff: true });
  expect(signoffs(box, await again(await again(box.head())))).toEqual([`Test User: ${ME}`]);
});
