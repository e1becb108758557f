import { runsThatTeach } from "./inputs.js";
import { ace, repository, saved } from "./workbench.js";

const NO_PYTHON = "bash: python: command not found";

/** A repository with a long history, and a bullet that knows one failure. */
export async function repositoryWithFix(playbook) {
  const folder = await repository(playbook);
  const steps = [
    { type: "tool", name: "Bash", input: "python x.py", output: NO_PYTHON, failed: true },
    { type: "tool", name: "Bash", input: "python3 x.py", output: "ok" },
  ];
  const log = saved("python.json", JSON.stringify({ task: "Run the script", steps }));
  await ace(folder, ["learn", log, runsThatTeach(500)]);
  return folder;
}

const failure = (command, output) => ({
  hook_event_name: "PostToolUseFailure",
  tool_input: { command },
  error: `Exit code 127\n${output}`,
});

export const TOOL_EVENTS = [
  {
    name: "a call that worked",
    event: {
      hook_event_name: "PostToolUse",
      tool_input: { command: "ls | head" },
      tool_response: { stdout: "a\nb", stderr: "", interrupted: false },
    },
  },
  {
    name: "a failure that no bullet knows",
    event: failure("frob x", "bash: frob: command not found"),
  },
  {
    name: "a failure that a bullet knows",
    event: failure("python x.py", NO_PYTHON),
    givesBullet: true,
  },
];

/** A bullet is given once in a session, so each round is a session of its own. */
export async function sendEvent(cwd, { name, event, givesBullet = false }, round) {
  const input = JSON.stringify({ ...event, session_id: `s${round}`, cwd, tool_name: "Bash" });
  const run = await ace(cwd, ["hook", "run", "claude"], undefined, input);
  if (run.stdout.includes("python3") !== givesBullet)
    throw new Error(`For ${name}, the hook printed: ${run.stdout}${run.stderr}`);
  return run;
}
