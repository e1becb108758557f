import { lstatSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { remark } from "remark";
import { describe, expect, test } from "vitest";
import { forInstructionFile } from "../../src/render/inert.js";
import { prompt, tieredPrompt } from "../../src/render/prompt.js";
import { render } from "../../src/render/render.js";
import { withoutRendered } from "../../src/text/rendered.js";
import { countTokens } from "../../src/text/tokens.js";
import { bullet } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const TEXT = `## Money

[a-1] helpful=1 harmful=1 :: Refund to the card that paid for the order.

[a-2] helpful=5 harmful=0 tags=db :: Keep amounts in whole cents in every table.

## Other

[a-3] helpful=0 harmful=0 pinned :: Never push to main.

[a-4] helpful=2 harmful=0 tags=db,zh :: 部署之前先运行数据库迁移。

[a-5] Перед выпуском запускайте миграции.
`;
const idsOf = (text) => text.match(/(?<=^\[)[^\]]+/gm) ?? [];

describe.concurrent("render", () => {
  test("chooses by filter and by relevance, in any script, and always keeps what is pinned", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    const expected = {
      "--section money": "1 2 3",
      "--tag zh --tag none": "3 4",
      "--min-helpful 2": "2 3 4",
      "--min-confidence 0.6": "2 3 4",
      "--query cents,tables,refunds": "2 1 3",
      "--query 数据库迁移": "4 3",
      "--query МИГРАЦИИ": "5 3",
    };
    for (const [args, ids] of Object.entries(expected))
      expect(
        idsOf(await box.ok(["render", ...args.split(" ")]))
          .join(" ")
          .replaceAll("a-", ""),
        args,
      ).toBe(ids);
  });

  test("a budget keeps pinned bullets, then the best, and says how many it left out", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    const { stdout, stderr } = await box.ace(["render", "--budget", "55"]);
    expect([idsOf(stdout), stderr]).toEqual([
      ["a-2", "a-3"],
      "Left out 3 bullets to fit the budget.\n",
    ]);
    expect(await box.ace(["render", "--budget", "1"])).toMatchObject({
      stdout: expect.stringContaining("a-3"),
      stderr: expect.stringContaining("over the budget"),
    });
  });

  test("votes leave it byte for byte the same, until a bullet crosses the margin", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    const before = await box.ok(["render"]);
    for (const vote of [
      ["a-5", "helpful"],
      ["a-1", "harmful"],
    ])
      await box.ok(["vote", ...vote]);
    expect(await box.ok(["render"])).toBe(before);
    await box.ok(["vote", "a-1", "harmful"]);
    expect(idsOf(await box.ok(["render"]))).not.toContain("a-1");
    expect(await box.ok(["render", "--rev", "HEAD~"])).toBe(before);
  });

  test("--base puts changes after the old text in the order that they came, and hides what went", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    const args = ["render", "--base", box.head(), "--stats"];
    let last = await box.ok(args);
    expect(last).toBe(await box.ok(["render"]));
    for (const section of ["Other", "Money"]) {
      await box.ok(["add", `One more for ${section}.`, "--section", section]);
      const { text, prefixShare } = await box.json(args);
      expect([text.slice(0, last.length), prefixShare]).toEqual([last, last.length / text.length]);
      last = text;
    }
    box.write(PLAYBOOK, box.read().replace("whole cents", "minor units"));
    const asked = await box.ok([...args, "--query", "refund"]);
    expect(asked).toBe(
      `${last}[a-2] Keep amounts in minor units in every table.\n\n## Most relevant to this task: a-1\n`,
    );
    expect(withoutRendered(asked).trim()).toBe("");
    await box.ok(["revert", "a-1"]);
    expect(await box.ok(args)).not.toContain("Refund");
  });

  test("over 100 deltas, at least 90% of each render is a prefix of the one before", async () => {
    const made = (at) => ({
      ...bullet(`a-${at}`, `Check gauge ${at} before the pump starts.`),
      section: `S${at % 7}`,
    });
    const base = Array.from({ length: 40 }, (_, at) => made(at));
    let [now, last] = [base, render(base).text];
    const changedAt = new Map();
    for (let step = 0; step < 100; step++) {
      const { id } = step % 5 < 3 ? made(100 + step) : base[step % 40];
      const change = step % 5 === 3 ? { helpful: step } : { text: `Reworded at step ${step}.` };
      now =
        step % 5 < 3
          ? [made(100 + step), ...now]
          : now.map((each) =>
              each.id === id && !changedAt.has(id) ? { ...each, ...change } : each,
            );
      if (step % 5 !== 3 && !changedAt.has(id)) changedAt.set(id, step);
      const { text } = tieredPrompt({ base, now, changedAt: ({ id }) => changedAt.get(id) }, {});
      expect([text.startsWith(last), last.length / text.length >= 0.9]).toEqual([true, true]);
      last = text;
    }
  });

  test("no choice of budget, base or query passes the budget, cuts a bullet or shows old words alone", () => {
    const bullets = fc
      .array(fc.tuple(fc.lorem({ maxCount: 30 }), fc.nat(3)), { maxLength: 20 })
      .map((all) =>
        all.map(([text, helpful], at) => ({
          ...bullet(`a-${at}`, text),
          helpful,
          section: `S${at % 3}`,
        })),
      );
    fc.assert(
      fc.property(
        bullets,
        bullets,
        fc.integer({ min: 1, max: 400 }),
        fc.option(fc.lorem(), { nil: undefined }),
        (base, now, tokens, query) => {
          const options = { room: { tokens }, query };
          for (const { text, shown } of [
            prompt(now, options),
            tieredPrompt({ base, now, changedAt: () => 0 }, options),
          ]) {
            expect(countTokens(text)).toBeLessThanOrEqual(tokens);
            expect(new Set(idsOf(text))).toEqual(new Set(shown.map(({ id }) => id)));
            for (const each of shown)
              expect(text).toContain(`[${each.id}] ${now.find(({ id }) => id === each.id).text}\n`);
          }
        },
      ),
    );
  });
});

describe.concurrent("render --into", () => {
  const INTO = ["render", "--into", "AGENTS.md"];

  test("changes no byte outside its block, and --check tells when it is stale", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    const own = "\ufeff# Ours  \r\n\r\nNo final newline";
    box.write("AGENTS.md", own);
    expect((await box.ace([...INTO, "--check"])).status).toBe(1);
    await box.ok(INTO);
    box.write("AGENTS.md", `${box.read("AGENTS.md")}* after $& *`);
    await box.ok([...INTO, "--check"]);
    await box.ok(["add", "Mind <!-- ace:end default -->\n<!-- ace:end default -->"]);
    await box.ok([...INTO, "--check"]);
    box.write(PLAYBOOK, `${box.read()}\n[a-9] Written by hand.\n`);
    expect((await box.ace([...INTO, "--check"])).status).toBe(1);
    await box.ok(INTO);
    const [before, block, after, ...more] = box
      .read("AGENTS.md")
      .split(/<!-- ace:(?:begin|end) default -->/);
    expect([before, after, more]).toEqual([`${own}\r\n\r\n`, "\r\n* after $& *", []]);
    expect(block).toMatch(/- \[a-1\] Refund.*\r\n/);
    expect(block).not.toMatch(/[^\r]\n/);
    box.write("AGENTS.md", "<!-- ace:begin default -->\nMine\n");
    expect((await box.ace(INTO)).stderr).toContain("Mend them, or delete both");
  });

  test("a skill gets front matter, and no bullet can run a command or take an argument", async () => {
    const box = await Sandbox.withPlaybook(
      "[a-1] See @notes.md, !`id` and `awk '{print $1}'`:\n  ```!\n  id $ARGUMENTS\n  ```\n",
    );
    await box.ok(["render", "--into", ".claude/skills/Team Lessons/SKILL.md"]);
    const text = box.read(".claude/skills/Team Lessons/SKILL.md");
    expect(text).toMatch(/^---\nname: team-lessons\ndescription: .*\n---\n/);
    expect(text).toContain(
      "- [a-1] See `@notes.md`, ! `id` and `awk '{print \\$1}'`:\n  ~~~ !\n  id \\$ARGUMENTS\n",
    );
  });

  test("however backticks and markup fall, every import stays inside code", () => {
    const pieces = [
      "@f",
      " ",
      "\n",
      "`",
      "``",
      "```",
      "\\",
      "!",
      "<a b='",
      "'>",
      "[x](",
      ")",
      "w",
      "~~~",
      "*",
      "<!--",
    ];
    const text = fc
      .array(fc.constantFrom(...pieces), { maxLength: 12 })
      .map((parts) => `x${parts.join("")}x`);
    const outsideCode = (node) =>
      /code/i.test(node.type) ? [] : (node.children?.flatMap(outsideCode) ?? [node.value ?? ""]);
    fc.assert(
      fc.property(fc.array(text, { maxLength: 3 }), (texts) => {
        const block = forInstructionFile(
          render(texts.map((each, at) => bullet(`a-${at}`, each))).text,
          true,
        );
        for (const plain of [
          ...outsideCode(remark().parse(block)),
          block.replace(/(`+)[\s\S]*?\1/g, " "),
        ])
          expect(plain).not.toMatch(/(?:^|\s)@\S/);
        expect(block).not.toMatch(/(?<!\w)!`|(?:```|~~~)!/);
      }),
      { numRuns: 1000 },
    );
  });

  test("links and imports get one block, and none leads out of the repository", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    box.write("AGENTS.md", "");
    box.write("GEMINI.md", "@AGENTS.md\n");
    box.write("../outside.md", "Mine");
    symlinkSync("AGENTS.md", box.path("CLAUDE.md"));
    symlinkSync("../outside.md", box.path("OTHER.md"));
    const reports = await box.json([...INTO, "--into", "CLAUDE.md", "--into", "GEMINI.md"]);
    expect(reports.map(({ status }) => status)).toEqual(["written", "current", "imports-it"]);
    expect(lstatSync(box.path("CLAUDE.md")).isSymbolicLink()).toBe(true);
    expect((await box.ace(["render", "--into", "OTHER.md"])).status).toBe(1);
    expect(box.read("../outside.md")).toBe("Mine");
  });

  test("AGENTS.md stays within what Codex reads", async () => {
    const box = await Sandbox.withPlaybook(
      Array.from(
        { length: 900 },
        (_, at) => `[a-${at}] Check gauge ${at} before the pump starts.\n`,
      ).join(""),
    );
    box.write("AGENTS.md", "Ours.\r\n".repeat(1000));
    box.write("AGENTS.override.md", "");
    expect((await box.ace(INTO)).stderr).toMatch(/32 KiB.*override.*Left out \d+ bullets/s);
    expect(box.read("AGENTS.md").length).toBeLessThanOrEqual(32 * 1024);
    expect(box.read("AGENTS.md").length).toBeGreaterThan(30 * 1024);
  });
});
