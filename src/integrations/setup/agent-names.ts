/** The agents whose sessions ace finds, by what `--agent` calls them. */
export const TITLES = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  copilot: "Copilot CLI",
  cursor: "Cursor",
  qwen: "Qwen Code",
  pi: "pi",
} as const;

export type CodingAgent = keyof typeof TITLES;

export const CODING_AGENTS = Object.keys(TITLES) as CodingAgent[];
