import { beforeEach, expect, test } from "vitest";
import { drained, fire } from "../support/hooks.js";
import { claudeSession, filesOf, newcomer, PYTHON_LESSON } from "../support/newcomer.js";
import { needs } from "../support/programs.js";
import { NO_PYTHON } from "../support/sessions.js";

const [CTRL_C, CTRL_D] = ["\x03", "\x04"];
const PLAIN = { NO_COLOR: "1" };
/** Each question of a first run by rules, with its usual answer. */
const USUAL = [
  ["[Y/n]", "\r"],
  ["Which one?", "\r"],
  ["[Y/n]", "\r"],
  ["[Y/n]", "\r"],
  ["[q]uit?", "a\r"],
  ["[q]uit?", "a\r"],
  ["[Y/n]", "\r"],
  ["[Y/n]", "\r"],
];
const prose = (screen) => screen.replace(/\s+/g, " ");

beforeEach((context) => {
  needs(context, "script");
});

test("the usual answers lead to a reviewed block and hooks that work, and send nothing", async () => {
  const { box, calls } = await newcomer({ env: PLAIN });
  const { status, screen } = await box.converse(["setup"], USUAL);
  expect(status, screen).toBe(0);
  expect(box.read("CLAUDE.md")).toMatch(PYTHON_LESSON);
  expect(screen).toContain("git add .claude/settings.json CLAUDE.md");
  await fire(box, "claude", "SessionEnd", { transcript_path: claudeSession(box, "b", "pip") });
  await drained(box);
  expect(await box.ok(["review"])).toContain("pip3");
  const { hookSpecificOutput } = await fire(box, "claude", "PostToolUseFailure", {
    tool_name: "Bash",
    tool_input: { command: "python c.py" },
    error: `Exit code 127\n${NO_PYTHON}`,
  });
  expect(hookSpecificOutput.additionalContext).toMatch(PYTHON_LESSON);
  expect(calls()).toEqual([]);
});

test("it says how much would be sent, and sends nothing unless the answer is yes", async () => {
  const { box, calls } = await newcomer({ env: PLAIN });
  const { screen } = await box.converse(
    ["setup"],
    [USUAL[0], ["Which one?", "1\r"], ["[y/N]", "\r"], ...USUAL.slice(1)],
  );
  expect(prose(screen)).toMatch(/1\) Claude Code.* to Claude Code: about [\d,]+ tokens.*Send them/);
  claudeSession(box, "b");
  await box.ok(["learn", "--sessions"]);
  expect(calls()).toEqual([]);
  expect((await box.json(["hook", "status"])).installed[0].model).toBe(null);
});

test("a model that is agreed to reads the sessions, and is offered first the next time", async () => {
  const { box, calls } = await newcomer({ env: PLAIN });
  const flags = ["setup", "--no-block", "--no-hooks", "--accept", "all"];
  await box.converse(flags, [USUAL[0], ["Which one?", "2\r"], ["[y/N]", "y\r"]]);
  expect([...new Set(calls().map(({ agent }) => agent))]).toEqual(["codex"]);
  const { screen } = await box.converse(flags, [
    ["Which one? [1]", "\r"],
    ["[Y/n]", "\r"],
  ]);
  expect(screen).toContain("1) Codex");
  expect((await box.json(["status"])).playbooks[0].model).toBe("codex");
});

test.each(USUAL.flatMap((_, at) => [CTRL_C, CTRL_D].map((key) => [at, key])))(
  "it can be stopped at question %i by %j, and finished later",
  async (at, key) => {
    const { box } = await newcomer({ env: PLAIN });
    const before = filesOf(box);
    // In a review, the end of the input is `quit`, and the next question finds no answer.
    const { status, screen } = await box.converse(
      ["setup"],
      [...USUAL.slice(0, at), [USUAL[at][0], key]],
    );
    expect(prose(screen)).toContain(
      "Stopped. What was done is kept, and `ace setup` does the rest.",
    );
    expect(status).toBe(key === CTRL_C ? 130 : 1);
    if (at === 0) expect(filesOf(box)).toEqual(before);
    expect(box.has(".claude/settings.json")).toBe(false);
    await box.ok(["setup", "--yes", "--accept", "all"]);
    expect(box.read("CLAUDE.md").match(/^- .*python3/gm)).toHaveLength(1);
  },
);

test("Ctrl-C stops it while it waits for a model", async () => {
  const { box, plan } = await newcomer({ env: PLAIN });
  plan({ hangs: true });
  const { status, screen } = await box.converse(
    ["setup", "--via", "claude"],
    [USUAL[0], ["[y/N]", "y\r"], ["3. Learning", CTRL_C]],
  );
  expect(screen).toContain("Stopped, having made");
  expect(status).toBe(130);
});

test("no is taken for an answer, and nonsense is not", async () => {
  const { box } = await newcomer({ env: PLAIN });
  const no = ["[Y/n]", "n\r"];
  const { status, screen } = await box.converse(
    ["setup"],
    [["[Y/n]", "maybe\r"], USUAL[0], ["Which one?", "9\r"], USUAL[1], no, no, no],
  );
  expect(screen).toMatch(/Type y for yes.*Type a number from 1 to 3/s);
  expect(status).toBe(0);
  expect(box.git("status", "--porcelain", "--ignored")).toBe("");
  expect(box.git("branch", "--list", "ace/*")).toBe("");
});

test("answers that are typed ahead are not lost", async () => {
  const { box } = await newcomer({ env: PLAIN });
  const all = USUAL.map(([, answer]) => answer).join("");
  expect((await box.converse(["setup"], [["[Y/n]", all]])).status).toBe(0);
  expect(box.read("CLAUDE.md")).toMatch(PYTHON_LESSON);
});
