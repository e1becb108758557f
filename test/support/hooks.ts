import { expect, vi } from "vitest";
import { Sandbox } from "./sandbox.js";

export const SETTINGS = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
};
const LOG = JSON.stringify({
  task: "Find orders",
  steps: [{ type: "tool", name: "search", output: "limit must be at most 100", failed: true }],
});
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 300 });
export const drained = (box) =>
  eventually(async () => expect((await box.json(["hook", "status"])).waiting).toEqual([]));

/** Runs the command that was installed, as the agent would. */
export async function fire(box, agent, name, fields = {}, file = SETTINGS[agent]) {
  const { hooks } = JSON.parse(box.read(file));
  const event = {
    session_id: "s1",
    transcript_path: box.path("../log.json"),
    cwd: box.dir,
    hook_event_name: name,
    ...fields,
  };
  const { status, stdout } = await box.start("sh", ["-c", hooks[name][0].hooks[0].command], event)
    .done;
  expect(status).toBe(0);
  return JSON.parse(stdout || "{}");
}

export async function installed(agent, { env = {}, args = [] } = {}) {
  const box = (await Sandbox.withPlaybook("[a-1] Refund to the card that paid.\n")).at(".", env);
  box.write("../log.json", LOG);
  return { box, printed: await box.ok(["hook", "install", agent, ...args]) };
}
