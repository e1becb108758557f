import { expect, test } from "vitest";
import { CITE_LINE } from "../../src/text/rendered.js";
import { runOf } from "../support/runs.js";
import { claude, codex } from "../support/sessions.js";

const PLAYBOOK = `${CITE_LINE}\n\n## Strategies\n\n- [str-00001] Count twice.\n`;
const [time, cwd, tools, shown] = ["2026-03-04T05:06:07.000Z", "/srv/a b", ["Bash"], ["str-00001"]];
const attached = (attachment) => ({ type: "attachment", attachment });
const session = (...records) => claude.session("s", [claude.user("Go"), ...records]);
const roo = (details, ts?) => [
  {
    role: "user",
    ts,
    content: ["<task>Go</task>", `<environment_details>\n${details}\n</environment_details>`].map(
      (text) => ({ type: "text", text }),
    ),
  },
];

test.each([
  [
    "Claude Code's session",
    session({
      ...attached({ type: "prompt_snapshot", tools: [{ name: "Bash" }] }),
      timestamp: time,
      cwd,
    }),
    { time, cwd, tools },
  ],
  [
    "its hook context",
    session(attached({ type: "hook_additional_context", content: [PLAYBOOK] })),
    { shown },
  ],
  [
    "its instruction files",
    session(attached({ type: "instructions", files: [{ content: PLAYBOOK }] })),
    { shown },
  ],
  ["its own turns", session({ ...claude.user(PLAYBOOK), isMeta: true }), { shown }],
  [
    "its stream",
    [
      {
        subtype: "hook_response",
        stdout: JSON.stringify({ hookSpecificOutput: { additionalContext: PLAYBOOK } }),
      },
      { subtype: "init", cwd, tools },
      { ...claude.user("Go"), timestamp: time },
    ].map((record) => ({ type: "system", session_id: "s", ...record })),
    { time, cwd, tools, shown },
  ],
  [
    "Codex's rollout",
    [
      codex.meta("t", { timestamp: time, cwd }),
      codex.said("developer", PLAYBOOK),
      codex.said("user", "Go"),
    ],
    { time, cwd, shown },
  ],
  [
    "its AGENTS.md",
    [codex.meta("t"), codex.said("user", `<INSTRUCTIONS>\n${PLAYBOOK}</INSTRUCTIONS>`, "Go")],
    { shown },
  ],
  [
    "its console",
    `[2026-03-04T05:06:07] OpenAI Codex v0.1\n--------\nworkdir: ${cwd}\n--------\nuser\nGo\n`,
    { time, cwd },
  ],
  [
    "Gemini CLI",
    {
      sessionId: "s",
      projectHash: "p",
      startTime: time,
      messages: [
        {
          type: "user",
          content: `<session_context>\n- **Workspace Directories:**\n  - ${cwd}\n</session_context>`,
        },
        {
          type: "user",
          content: `Go<hook_context>${PLAYBOOK}</hook_context>`,
          displayContent: "Go",
        },
      ],
    },
    { time, cwd, shown },
  ],
  [
    "opencode",
    {
      info: { directory: cwd, time: { created: Date.parse(time) } },
      messages: [
        { info: { role: "user", system: PLAYBOOK }, parts: [{ type: "text", text: "Go" }] },
      ],
    },
    { time, cwd, shown },
  ],
  [
    "pi",
    [
      { type: "session", id: "s", timestamp: time, cwd },
      ...[
        { role: "system", sections: { rules: PLAYBOOK }, toolsAdded: [{ name: "Bash" }] },
        { role: "user", content: "Go" },
      ].map((message) => ({ type: "message", message: { timestamp: 1, ...message } })),
    ],
    { time, cwd, tools, shown },
  ],
  [
    "Aider",
    `# aider chat started at 2026-03-04 05:06:07\n> Cur working dir: ${cwd}  \n#### Go  \n`,
    { time, cwd },
  ],
  [
    "Roo Code",
    roo(`# Current Workspace Directory (${cwd}) Files`, Date.parse(time)),
    { time, cwd },
  ],
  ["Cline", roo("# Current Time\n3/4/2026, 1:06:07 PM (Asia/Taipei, UTC+8:00)"), { time }],
])("facts are kept from %s", async (_, log, facts) => {
  expect((await runOf(log)).trajectory).toMatchObject(facts);
});

test("a playbook that the agent only read as a file was not in its prompt", async () => {
  const log = session(claude.call("a", "cat AGENTS.md"), claude.result("a", PLAYBOOK));
  expect((await runOf(log)).trajectory.shown).toBeUndefined();
});
