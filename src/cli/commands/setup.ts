import { CODING_AGENTS } from "../../integrations/setup/agent-names.js";
import { choice, command, flag, texts, WRITES } from "../command.js";
import { SESSIONS } from "../logs.js";
import { CALL_LIMITS, MODEL, SAFETY } from "../options.js";

const MODEL_OPTIONS = {
  via: MODEL.via,
  model: { ...MODEL.model, describe: "The model that reads the sessions, or `none` for rules" },
  "model-command": MODEL["model-command"],
  timeout: MODEL.timeout,
  "redact-command": SAFETY["redact-command"],
  ...CALL_LIMITS,
} as const;

export const setupCommand = command({
  usage: "setup",
  summary: "Learn from your coding agents' sessions, and give them the lessons",
  examples: {
    "ace setup": "Be asked before each step",
    "ace setup --dry-run --via claude": "See what it would do, and how much it would send",
    "ace setup --yes": "With no terminal: learn by rules, and leave the lessons for `ace review`",
    "ace setup --yes --via codex --since 30d --accept all": "Use a model, and review nothing",
  },
  options: {
    ...WRITES,
    yes: {
      ...flag("Ask nothing. By itself it uses no model, and accepts no lesson."),
      alias: "y",
    },
    agent: {
      ...texts("Only this agent's sessions, file and hooks; give it again for more"),
      choices: CODING_AGENTS,
    },
    since: SESSIONS.since,
    accept: choice(["all"], "Accept what waits for review, without stepping through it"),
    into: texts("Put the block in this file (default: the one that each agent reads)"),
    block: flag("Write the block; --no-block does not"),
    hooks: flag("Install the hooks; --no-hooks does not"),
    ...MODEL_OPTIONS,
  },
  groups: { "Who reads the sessions:": MODEL_OPTIONS },
  run: async (args) => (await import("../setup/run.js")).runSetup(args),
});
