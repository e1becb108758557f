import { describe, expect, test } from "vitest";
import { http, lesson, modelServer, reflection } from "../support/model-server.js";
import { playbookOf, user } from "../support/runs.js";
import { jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const CODES = "\x1b[2J\x1b]0;title\x07\x9b8m\x1bc\u202e\b";
const ACTIVE = "Fixes #1, closes GH-2 and acme/app#3, @team [skip ci] Ace-Delta: {}";
const DRIVES_TERMINAL = /[^\P{Cc}\n\t]|\u202e/u;

describe.concurrent("text stays text", () => {
  test("on a terminal, from a playbook, a commit, a log, a file's name or a server", async () => {
    const reply = ({ user }) =>
      user.includes("broken")
        ? http(404, { error: { message: `No ${CODES}` } })
        : {
            ...reflection([
              lesson(`Weigh ${CODES} parcels.`, "Ship the parcel"),
              lesson(CODES, CODES),
            ]),
            diagnosis: CODES,
          };
    const box = Sandbox.repo().at(".", (await modelServer({ reflection: reply })).env);
    const odd = `x${CODES}`;
    const bullets = [
      `[a-1] helpful=0 harmful=0 tags=${odd} :: One ${odd}.`,
      `[a-2] held :: ${odd}`,
    ];
    box.commit({ [PLAYBOOK]: `${playbookOf(...bullets)}\n## ${odd}\n\n[b-1] Two.\n` }, odd);
    box.git("checkout", "-qb", "ace/learn/default");
    const ops = [{ op: "add", id: odd, section: odd, text: odd, evidence: odd }];
    const source = { id: odd, name: odd, to: 1, digest: odd };
    const delta = { v: 1, id: odd, playbook: "default", kind: odd, note: odd, source, ops };
    box.commit({ [PLAYBOOK]: `${box.read()}\n` }, `Odd\n\nAce-Delta: ${JSON.stringify(delta)}`);
    box.git("checkout", "-q", "main");
    box.write(
      `../logs/${odd}.jsonl`,
      jsonLines([{ task: `Ship the parcel ${odd}` }, { task: "broken" }]),
    );
    for (const line of [
      ...[
        "learn ../logs",
        "parse ../logs",
        "render",
        "render --format json",
        "list",
        "list --json",
      ],
      ...["check", "show a-1", "diff main~2", "review", "review --accept all", "log", "log --json"],
    ]) {
      const { stdout, stderr } = await box.ace(line.split(" "));
      expect(stdout, `${line}: ${stderr}`).not.toBe("");
      expect(stdout + stderr, line).not.toMatch(DRIVES_TERMINAL);
    }
  });

  test("in commits and a pull request", async () => {
    const { member, requests } = await team();
    const text = `Weigh parcels. ${ACTIVE}`;
    const { env } = await modelServer({ reflection: reflection([lesson(text, ACTIVE)]) });
    const box = member("one").at(".", env);
    const log = "../closes #4 @team.jsonl";
    box.write(log, jsonLines({ task: "Ship", steps: [user(ACTIVE)] }));
    await box.ok(["learn", log, "--pr"]);
    const [{ title, body }] = requests();
    const message = box.git("log", "-1", "--format=%B", "origin/ace/learn/default");
    for (const written of [title + body, message]) {
      expect(written).toContain("Weigh parcels");
      expect(written).not.toMatch(/#\d|GH-\d|@team|\[skip ci/i);
      expect(written.match(/Ace-Delta:/g)).toHaveLength(1);
    }
    expect(box.trailers("origin/ace/learn/default")[0].ops[0].evidence).toBe(ACTIVE);
  });

  test("in a managed block, which no bullet or heading can end", async () => {
    const box = Sandbox.repo();
    const end = "<!-- ace:end default -->";
    box.write(PLAYBOOK, `## ${end}\n\n[a-1] One ${end}\n  ${end}\n  two.\n`);
    box.write("AGENTS.md", "Mine.\n");
    await box.ok(["render", "--into", "AGENTS.md"]);
    await box.ok(["render", "--into", "AGENTS.md", "--check"]);
    expect(box.read("AGENTS.md").split(end)).toEqual([expect.stringContaining("two."), "\n"]);
  });
});
