import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, CANDLES, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const LEARN = "ace/learn/default";
const OLD = "Run `make check` first.";

async function pending(texts = [APPLES]) {
  const box = await Sandbox.withPlaybook(playbookOf(`[a-1] helpful=0 harmful=0 :: ${OLD}`));
  await box.ok(
    ["learn", "--review"],
    texts.map((text) => teaching(text)),
  );
  return box;
}
const waiting = async (box) => (await box.json(["review"])).map(({ bullet }) => bullet?.text);
const standsOnMain = (box) => box.git("rev-list", "main", `^${LEARN}`) === "";

describe.concurrent("learn --review after the base has moved", () => {
  test("rewrites nothing for unrelated work, and the next sync does", async () => {
    const box = await pending();
    const before = box.git("rev-parse", LEARN);
    box.commit({ "src/app.js": "two\n", "README.md": "# App\n" });
    expect(await box.ok(["learn", "--review", "--dry-run"], teaching(APPLES))).not.toContain("+ [");
    await box.ok(["learn", "--review"], teaching(BRIDGES));
    expect(box.git("rev-parse", `${LEARN}^`)).toBe(before);
    await box.ok(["sync"]);
    expect(standsOnMain(box)).toBe(true);
    expect(await waiting(box)).toEqual([APPLES, BRIDGES]);
  });

  test.each([
    ["the playbook changed", (box) => box.commit({ [PLAYBOOK]: `${box.read()}\nProse.\n` })],
    ["the config changed", (box) => box.commit({ "ace.config.json": '{"margin": 3}' })],
    [
      "a file gained a block",
      (box) =>
        box.commit({ "web/AGENTS.md": "<!-- ace:begin default -->\n<!-- ace:end default -->\n" }),
    ],
    [
      "a bullet came and went",
      async (box) => {
        await box.ok(["add", CANDLES]);
        box.git("revert", "--no-edit", "HEAD");
      },
    ],
    ["the base was rewritten", (box) => box.git("commit", "-q", "--amend", "-m", "Purged")],
  ])("replays the branch if %s", async (_, move) => {
    const box = await pending();
    await move(box);
    await box.ok(["learn", "--review"], teaching(BRIDGES));
    expect(standsOnMain(box)).toBe(true);
    expect(await waiting(box)).toEqual([APPLES, BRIDGES]);
  });
});

describe.concurrent("a long review branch", () => {
  const word = (at) => `z${String(at).replace(/\d/g, (digit) => "bdfgklmnpr"[digit])}`;
  const lessons = (count) =>
    Array.from({ length: count }, (_, at) => `Always oil ${word(at)}a before ${word(at)}o.`);

  /** Rebuilds the branch with each commit's playbook changed, as amending in a rebase does. */
  function amend(box, edit) {
    const commits = box.git("rev-list", "--reverse", `main..${LEARN}`).split("\n");
    box.git("checkout", "-q", "--detach", "main");
    commits.forEach((commit, at) => {
      box.write(PLAYBOOK, edit(`${box.git("show", `${commit}:${PLAYBOOK}`)}\n`, at));
      box.git("commit", "-qa", "-C", commit);
    });
    box.git("branch", "-f", LEARN);
    box.git("checkout", "-q", "main");
  }

  test("keeps each edit that is hidden in an amended commit", async () => {
    const texts = lessons(9);
    const box = await pending(texts);
    amend(box, (text, at) =>
      text.replace(texts[2], "Reworded.").replace(OLD, at >= 6 ? "Run `just check` first." : OLD),
    );
    await box.ok(["review", "--accept", "all"]);
    expect(await box.texts()).toEqual(["Run `just check` first.", ...texts.with(2, "Reworded.")]);
  });

  test("finds an amended wording that a later prune takes away", async () => {
    const box = await Sandbox.withPlaybook(
      playbookOf(`[a-1] deprecated :: ${APPLES}`, `[a-2] deprecated :: ${BRIDGES}`),
    );
    await box.ok(["refine"]);
    box.git("checkout", "-q", "ace/refine/default");
    const last = box.head();
    box.git("reset", "-q", "--hard", "HEAD^");
    box.write(PLAYBOOK, box.read().replace(/:: .*/, ":: Reworded."));
    box.git("commit", "-qa", "--amend", "--no-edit");
    box.git("checkout", last, "--", PLAYBOOK);
    const message = box.git("log", "-1", "--format=%B", last);
    box.git("commit", "-qm", message.replaceAll(BRIDGES, "Reworded."));
    box.git("checkout", "-q", "main");
    const ops = (await box.json(["review"])).flatMap((item) => item.ops);
    expect(ops).toContainEqual(expect.objectContaining({ op: "update", text: "Reworded." }));
  });

  test("many rejections share a commit, and each can be taken back alone", async () => {
    const texts = lessons(60);
    const box = await pending(texts);
    const [start, kept] = [box.head(), box.idOf(texts[30], LEARN)];
    await box.ok(["review", "--reject", "all", "--accept", kept]);
    expect(box.git("rev-list", "--count", `${start}..`)).toBe("2");
    expect(await box.texts("--rejected")).toEqual(texts.toSpliced(30, 1));
    await box.ok(["revert", box.trailers()[0].id]);
    expect(await box.texts()).toEqual([OLD, texts[30], texts[0]]);
  });
});
