import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findPlaybooks, playbookPathsAt } from "../../src/store/playbooks.js";
import { APPLES, BRIDGES, CANDLES, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const [WEB, RULES] = ["playbooks/web.md", "docs/my rules.md"];
const RULES_ATTRIBUTES = "/my?rules.md merge=ace\r\n/my?rules.rejected.md merge=ace\r\n";
const NOT_TEXT = Buffer.from([0xc3, 0xa9, 0xff, 0x0a]);
const held = (id, text) => `[${id}] helpful=0 harmful=0 held :: ${text}`;

function repoWith(files) {
  const box = Sandbox.repo();
  box.commit({ "playbooks/.gitattributes": "*.md merge=ace\n", ...files });
  return box;
}

async function jsonOf(box, args) {
  const { status, stdout, stderr } = await box.ace([...args, "--json"]);
  return { status, stderr, json: JSON.parse(stdout) };
}

test("the playbooks are playbooks/*.md and those that ace set up, with `default` first", async () => {
  const others = ["README.md", "AGENTS.md", "web.rejected.md", "roles/x.md", "site.yml"];
  const box = repoWith({
    ...Object.fromEntries(others.map((name) => [`playbooks/${name}`, ""])),
    ...{ [WEB]: "", [PLAYBOOK]: "", "playbooks/api.md": "", [RULES]: "", "docs/AGENTS.md": "" },
    "docs/.gitattributes": `${RULES_ATTRIBUTES}/AGENTS.md merge=ace\r\n`,
  });
  symlinkSync("web.md", box.path("playbooks/www.md"));
  const repo = { root: box.dir };
  const paths = [PLAYBOOK, "playbooks/api.md", WEB, RULES];
  expect((await findPlaybooks(repo)).map(({ path }) => path)).toEqual(paths);
  expect((await playbookPathsAt(repo, "HEAD")).sort()).toEqual(paths.toSorted());
});

describe("check", () => {
  test("covers them all, from any folder, though one cannot be read", async () => {
    const box = repoWith({
      [PLAYBOOK]: playbookOf(`[a-1] ${APPLES}`),
      "playbooks/api.md": NOT_TEXT,
      [RULES]: playbookOf(`[a-1] ${APPLES}`, `[a-1] ${BRIDGES}`),
      "docs/.gitattributes": RULES_ATTRIBUTES,
    });
    expect(await jsonOf(box.at("src"), ["check"])).toMatchObject({
      status: 1,
      json: {
        ok: false,
        playbook: PLAYBOOK,
        bullets: 1,
        findings: [{ playbook: "playbooks/api.md", kind: "unreadable" }, { playbook: RULES }],
        playbooks: [{ ok: true }, { ok: false }, { ok: false, playbook: RULES }],
      },
    });
    expect(await box.json(["check", "-p", "default"])).not.toHaveProperty("playbooks");
  });

  test("takes the only playbook whatever its name, and its hints name it", async () => {
    const box = repoWith({ [WEB]: playbookOf(`[a-1] ${APPLES}`) });
    const { json } = await jsonOf(box, ["check", "--budget", "1"]);
    expect(Object.keys(json)).toEqual(["ok", "playbook", "bullets", "tokens", "findings"]);
    expect(json.findings[0].message).toContain("`ace refine --budget 1 -p web`");
  });
});

test("diff covers a playbook that only one side has, and goes on past a broken one", async () => {
  const box = repoWith({ [PLAYBOOK]: playbookOf(), [WEB]: playbookOf(`[a-1] ${APPLES}`) });
  box.git("checkout", "-q", "-b", "side");
  box.git("rm", "-q", WEB);
  box.commit({ [RULES]: playbookOf(`[a-2] ${BRIDGES}`), "docs/.gitattributes": RULES_ATTRIBUTES });
  box.git("checkout", "-q", "main");
  expect(await box.json(["diff", "main...side"])).toMatchObject([
    { op: "remove", playbook: WEB },
    { op: "add", playbook: RULES },
  ]);
  const markdown = await box.ok(["diff", "main...side", "--format", "markdown"]);
  expect(markdown.match(/^\*\*.*\*\*/gm)).toEqual([`**${WEB}**`, `**${RULES}**`]);
  box.write(PLAYBOOK, NOT_TEXT);
  box.write(WEB, playbookOf());
  expect(await box.ace(["diff"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^playbooks\/web\.md:\n.*apples/s),
    stderr: expect.stringContaining(`${PLAYBOOK} is not text`),
  });
});

describe("review", () => {
  test("finds an id in its playbook, and one that is only on a review branch", async () => {
    const box = repoWith({ [PLAYBOOK]: playbookOf(held("a-1", APPLES)) });
    await box.ok(["learn", "-p", "web", "--review"], teaching(BRIDGES));
    await box.ok(["learn", "-p", RULES, "--review"], teaching(CANDLES));
    const items = await box.json(["review"]);
    expect(items.map(({ playbook }) => playbook)).toEqual([PLAYBOOK, WEB, RULES]);
    expect(await box.json(["review", "--reject", items[1].id])).toMatchObject({
      rejected: [items[1].id],
      waiting: 2,
      playbooks: [{ rejected: [] }, { playbook: WEB, rejected: [items[1].id] }, { waiting: 1 }],
    });
    await box.ok(["review", "--accept", "all", "--reject", items[1].id]);
    expect(await box.ok(["render"])).toContain(APPLES);
    expect([await box.texts("-p", "web"), await box.texts("-p", RULES)]).toEqual([[], [CANDLES]]);
    expect(box.git("branch", "--list", "ace/*")).toBe("");
  });

  test("writes nothing if an id waits in two playbooks, or in none", async () => {
    const box = repoWith({
      [PLAYBOOK]: playbookOf(held("a-1", APPLES), held("a-2", BRIDGES)),
      [WEB]: playbookOf(held("a-2", BRIDGES)),
    });
    const head = box.head();
    expect(await box.ace(["review", "--accept", "a-1", "a-2"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`a-2 waits for review in ${PLAYBOOK} and ${WEB}`),
    });
    expect((await box.ace(["review", "--accept", "a-1", "a-9"])).stderr).toContain("on a-9");
    expect(box.head()).toBe(head);
  });

  test("decides in the others when one is broken", async () => {
    const box = repoWith({ [PLAYBOOK]: NOT_TEXT, [WEB]: playbookOf(held("a-1", APPLES)) });
    expect(await jsonOf(box, ["review", "--accept", "all"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(PLAYBOOK),
      json: { accepted: ["a-1"] },
    });
  });

  test("steps through them all on a terminal, and `q` ends it for all", async () => {
    const box = repoWith({
      [PLAYBOOK]: playbookOf(held("a-1", APPLES)),
      "playbooks/api.md": playbookOf(held("a-2", BRIDGES)),
      [WEB]: playbookOf(held("a-3", CANDLES)),
    });
    const answers = [
      ["[q]uit", "a\r"],
      ["[q]uit", "q\r"],
    ];
    const { status, screen } = await box.converse(["review"], answers);
    expect([status, screen]).toEqual([0, expect.stringMatching(/2\/3.*playbooks\/api\.md, held/)]);
    expect((await box.json(["review"])).map(({ id }) => id)).toEqual(["a-2", "a-3"]);
  });
});

describe("sync", () => {
  test("--pr opens a request for each playbook, though this clone has never seen one", async () => {
    const { member, requests } = await team();
    const [one, two] = [member("one"), member("two")];
    await one.ok(["learn", "--review", "--push"], teaching(APPLES));
    await one.ok(["learn", "-p", RULES, "--review", "--push"], teaching(BRIDGES));
    expect(await two.json(["sync", "--pr"])).toMatchObject([
      { playbook: PLAYBOOK, pending: 1 },
      { playbook: RULES, pending: 1 },
    ]);
    expect(requests()).toHaveLength(2);
  });

  test("--push sends what waits for a new playbook", async () => {
    const { member, remote } = await team();
    const box = member("one");
    box.git("config", "remote.origin.pushurl", box.path("../gone.git"));
    expect((await box.ace(["learn", "-p", "web", "--push"], teaching(APPLES))).status).toBe(1);
    box.git("config", "--unset", "remote.origin.pushurl");
    expect(await box.ok(["sync", "--push"])).toContain(`${WEB}: Pushed 2 commits`);
    expect(remote.git("show", `main:${WEB}`)).toContain(APPLES);
  });

  test("goes on past a branch that it cannot replay", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn", "--review"], teaching(APPLES));
    await box.ok(["learn", "-p", "web", "--review"], teaching(BRIDGES));
    box.commit({ [PLAYBOOK]: NOT_TEXT });
    expect(await jsonOf(box, ["sync"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(PLAYBOOK),
      json: [{ playbook: WEB, status: "replayed" }],
    });
  });
});

test("resolve merges each playbook that is in conflict", async () => {
  const box = repoWith({ [WEB]: playbookOf(), "playbooks/api.md": playbookOf() });
  const write = (line) =>
    box.commit({ [WEB]: playbookOf(line), "playbooks/api.md": playbookOf(line) });
  box.git("checkout", "-q", "-b", "side");
  write(`[a-1] ${APPLES}`);
  box.git("checkout", "-q", "main");
  write(`[a-2] ${BRIDGES}`);
  expect(() => box.git("merge", "side")).toThrow();
  expect(await box.json(["resolve"])).toMatchObject([
    { path: "playbooks/api.md", status: "resolved" },
    { path: WEB, status: "resolved" },
  ]);
});
