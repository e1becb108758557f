import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { fire } from "../support/hooks.js";
import { playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const BULLETS = ["[a-1] Refund to the card that paid.", "[a-2] Mail @billing of each refund."];

async function withBlock(bullets = BULLETS) {
  const box = Sandbox.repo();
  box.commit({ [PLAYBOOK]: playbookOf(...bullets) });
  await box.ok(["render", "--into", "AGENTS.md"]);
  return box;
}

async function reply(box, agent, name, fields = {}) {
  const event = { hook_event_name: name, session_id: "s1", cwd: box.dir, ...fields };
  return JSON.parse(await box.ok(["hook", "run", agent], event));
}
const idsIn = ({ hookSpecificOutput }) =>
  hookSpecificOutput?.additionalContext.match(/\ba-\d+/g) ?? [];

test("a hook leaves out what the agent's block gives, and notes it as shown", async () => {
  const box = await withBlock();
  await box.ok(["learn", "--review"], teaching("Always count apples twice."));
  expect(await reply(box, "codex", "SessionStart")).toEqual({
    systemMessage: "ace: 1 lesson waits for review. Run `ace review`.",
  });
  const [notes] = readdirSync(box.path(".git/ace/given"));
  expect(JSON.parse(box.read(`.git/ace/given/${notes}`)).shown).toEqual(["a-1", "a-2"]);
  expect(await reply(box, "codex", "SubagentStart", { agent_id: "x" })).toEqual({});
  expect(idsIn(await reply(box, "claude", "SessionStart"))).toEqual(["a-1", "a-2"]);
});

test("the budget goes to the bullets that the block lacks or has in other words", async () => {
  const many = Array.from(
    { length: 30 },
    (_, at) => `[a-${at + 3}] helpful=5 harmful=0 :: Rule ${at}.`,
  );
  const box = await withBlock([...BULLETS, ...many]);
  box.write("ace.config.json", '{"budget": 70}');
  box.write(
    PLAYBOOK,
    playbookOf("[a-1] Refund in cash.", BULLETS[1], ...many, "[a-99] Say sorry."),
  );
  const started = await reply(box, "codex", "SessionStart");
  expect(idsIn(started)).toEqual(["a-1", "a-99"]);
  expect(started.systemMessage).toBeUndefined();
});

test("a prompt's hook gives what a block has gained since the agent loaded it", async () => {
  const box = await withBlock();
  await reply(box, "codex", "SessionStart");
  box.write(PLAYBOOK, playbookOf(...BULLETS, "[a-3] Log each refund."));
  await box.ok(["render", "--into", "AGENTS.md"]);
  expect(idsIn(await reply(box, "codex", "UserPromptSubmit", { prompt: "refund" }))).toEqual([
    "a-3",
  ]);
});

test("notices and hints name the playbook", async () => {
  const box = Sandbox.repo();
  box.commit({ "team notes/ops.md": playbookOf(...BULLETS) });
  const named = ["-p", "team notes/ops.md"];
  const hint = "`ace review -p 'team notes/ops.md'`";
  expect(await box.ok(["hook", "install", "codex", ...named])).toContain(hint);
  await box.ok(["learn", "--review", ...named], teaching("Always count apples twice."));
  expect((await fire(box, "codex", "SessionStart")).systemMessage).toContain(hint);
});
