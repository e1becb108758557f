export interface HookedEvent {
  /**
   * In the agent's own unit. Codex allows an end hook 3 s at most, and Gemini counts milliseconds.
   */
  timeout: number;
  /** For `hook run`. */
  flag?: string;
  /** The tools that it is for. With none, it is for all. */
  matcher?: string;
  /** Gemini would show Git's complaint to a teammate without ace, each time that it fires. */
  isQuiet?: true;
}

export interface HookedAgent {
  title: string;
  /** From the repository's root. */
  settings: string;
  events: Record<string, HookedEvent>;
  afterInstall?: string;
}

/** Keeps a prompt's hook silent, except at the first prompt after `/clear`. */
export const AFTER_CLEAR = "after-clear";

/** The events that follow a tool call. */
export const AFTER_CALLS = ["PostToolUse", "PostToolUseFailure", "AfterTool"];

// A start hook may read a long history for the first time, and one that is cut off gives nothing.
export const AGENTS = {
  claude: {
    title: "Claude Code",
    settings: ".claude/settings.json",
    events: {
      SessionStart: { timeout: 60 },
      SubagentStart: { timeout: 10 },
      PostToolUseFailure: { timeout: 10 },
      // A pipe or a later command hides the status of many a command that failed.
      PostToolUse: { timeout: 10, matcher: "Bash|PowerShell" },
      SessionEnd: { timeout: 5 },
    },
  },
  codex: {
    title: "Codex",
    settings: ".codex/hooks.json",
    events: {
      SessionStart: { timeout: 60 },
      SubagentStart: { timeout: 10 },
      PostToolUse: { timeout: 10, matcher: "Bash" },
      // Nothing else names a sub-agent's log.
      SubagentStop: { timeout: 5 },
      // SessionEnd came with Codex 0.145, and does not fire when the terminal is closed.
      Stop: { timeout: 5 },
      SessionEnd: { timeout: 3 },
    },
    afterInstall:
      "Codex skips new hooks until you trust them in /hooks, in a project that it trusts.",
  },
  gemini: {
    title: "Gemini CLI",
    settings: ".gemini/settings.json",
    events: {
      SessionStart: { timeout: 60_000 },
      // After `/clear`, Gemini runs the start hook and drops the context that it gives.
      BeforeAgent: { timeout: 10_000, flag: AFTER_CLEAR, isQuiet: true },
      AfterTool: { timeout: 10_000, isQuiet: true },
      SessionEnd: { timeout: 5_000 },
    },
    afterInstall:
      "Gemini CLI will warn once that the hooks are new. It reads settings only where it starts, so run this command in each subfolder in which you start it.",
  },
} satisfies Record<string, HookedAgent>;

export type AgentName = keyof typeof AGENTS;

export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

/**
 * Claude Code's settings for one person, which are not committed. Unlike the shared ones, they are
 * read from the root wherever it starts. A hook that is in both files runs once.
 */
export const PERSONAL_SETTINGS = ".claude/settings.local.json";

/** Past 10,000 characters, or about 2,500 tokens for Codex, the model gets only a preview. */
export const CONTEXT = { bytes: 9000, tokens: 2400 };
