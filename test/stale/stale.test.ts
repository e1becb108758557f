import { describe, expect, test } from "vitest";
import { playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const REFINE = "ace/refine/default";
const withScripts = (scripts) => JSON.stringify({ scripts });
const numbered = (...texts) =>
  playbookOf(...texts.map((text, at) => `[a-${at + 1}] helpful=0 harmful=0 :: ${text}`));
const staleIn = async (box, ...args) =>
  (await box.json(["check", ...args])).findings
    .filter(({ kind }) => kind === "stale")
    .map(({ line, message }) => `${line} ${message.split(". Edit")[0]}`);
const move = (box, from, to) => [box.git("mv", from, to), box.git("commit", "-qm", "Move")];

async function outdatedProject() {
  const box = Sandbox.repo();
  const files = ["seed.sh", "tools/a.sh", "tools/b.sh", "docs/old.md", "test/setup.ts", ".env"];
  box.commit({
    ...Object.fromEntries(files.map((path) => [path, `This is ${path}\n`])),
    "early.txt": "early\n",
    "package.json": withScripts({ test: "vitest", docs: "typedoc", lint: "biome" }),
    "web/package.json": withScripts({ lint: "eslint" }),
    "web/test/setup.ts": "web\n",
  });
  box.git("rm", "-q", "early.txt");
  box.git("commit", "-qm", "Remove");
  box.write(
    PLAYBOOK,
    numbered(
      "Fill the database with `./seed.sh`.",
      "Helpers go in `tools/`, as `tools/a.sh` does.",
      "Read docs/old.md first.",
      "Check with `npm test`.",
      "Publish with `npm run docs`.",
      "Mocks are in `test/setup.ts`, and `npm run lint` checks them.",
      "Keys are in `.env`, output in `dist/x.js`, and notes in `early.txt`.",
      "Never follow `docs/old.md`.",
    ),
  );
  await box.ok(["init"]);
  move(box, "seed.sh", "fill.sh");
  move(box, "fill.sh", "src/fill.sh");
  move(box, "tools", "bin");
  move(box, "bin", "scripts");
  box.git("rm", "-q", "docs/old.md", "test/setup.ts");
  box.git("rm", "-q", "--cached", ".env");
  box.commit({ "package.json": withScripts({ unit: "vitest" }) });
  box.commit({ "package.json": withScripts({ "test:unit": "vitest" }) });
  return box;
}

describe.concurrent("stale bullets", () => {
  test("check warns by line of what is gone, and of nothing else", async () => {
    const box = await outdatedProject();
    expect(await staleIn(box)).toEqual([
      "5 [a-1] names the file `seed.sh`, which is now `src/fill.sh`",
      "7 [a-2] names the folder `tools`, which is now `scripts`",
      "7 [a-2] names the file `tools/a.sh`, which is now `scripts/a.sh`",
      "9 [a-3] names the file `docs/old.md`, which is gone",
      "11 [a-4] names the script `test`, which is now `test:unit`",
      "13 [a-5] names the script `docs`, which is gone",
    ]);
    expect(await staleIn(box.clone("shallow", "--depth", "3"))).toEqual([]);
    box.write("../outside.md", box.read());
    expect(await staleIn(box, "-p", "../outside.md")).toEqual([]);
    box.commit({ [PLAYBOOK]: box.read().replace("Read docs", "Write docs") });
    expect(String(await staleIn(box))).not.toContain("a-3");
  });

  test("refine proposes the new name or a prune, and not again once it is rejected", async () => {
    const box = await outdatedProject();
    const before = box.read();
    expect(await box.ok(["refine"])).toContain("Refined: 3 updated, 2 removed");
    expect(box.read()).toBe(before);
    expect((await box.json(["refine"])).steps).toEqual([]);
    expect(await box.ok(["review"])).toContain("it names the script `docs`, which is gone");
    await box.ok(["review", "--accept", "all", "--reject", "a-1", "a-3"]);
    expect((await box.texts()).slice(0, 5)).toEqual([
      "Fill the database with `./seed.sh`.",
      "Helpers go in `scripts/`, as `scripts/a.sh` does.",
      "Read docs/old.md first.",
      "Check with `npm run test:unit`.",
      "Mocks are in `test/setup.ts`, and `npm run lint` checks them.",
    ]);
    const fresh = box.clone("fresh");
    fresh.write(".env", "");
    expect((await fresh.json(["refine"])).steps).toEqual([]);
  });

  test("a new name that a reviewer drops from the branch is not proposed again", async () => {
    const box = await Sandbox.withPlaybook(numbered("Read `README.md`.", "Start in `src/app.js`."));
    move(box, "README.md", "ABOUT.md");
    move(box, "src/app.js", "src/main.js");
    await box.ok(["refine"]);
    box.git("branch", "-f", REFINE, `${REFINE}~1`);
    expect((await box.json(["refine"])).steps).toEqual([]);
    await box.ok(["review", "--accept", "all"]);
    expect(await box.texts()).toEqual(["Read `ABOUT.md`.", "Start in `src/app.js`."]);
    expect((await box.json(["refine"])).steps).toEqual([]);
  });
});
