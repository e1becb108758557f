import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { ignoringRule, outputOf, type Repository, runGitIn } from "../../git/repository.js";
import type { Store } from "../../store/store.js";
import { readIfPresent, realPath } from "../../system/files.js";
import { AGENTS, type AgentName, PERSONAL_SETTINGS } from "./agents.js";
import { readNote, writeNote } from "./state.js";

/** Every settings file that may hold an agent's hooks, from the root. */
export async function settingsFiles({ repo }: Store, agent: AgentName): Promise<string[]> {
  const { settings } = AGENTS[agent];
  if (agent === "claude") return [settings, PERSONAL_SETTINGS];
  if (agent === "codex") return [settings];
  const pattern = `*/${settings}`;
  const args = [
    "grep",
    "-lzF",
    "--no-color",
    "--no-recurse-submodules",
    "ace hook run",
    "--",
    pattern,
  ];
  const found = await runGitIn(repo.root, args, { env: { GIT_LITERAL_PATHSPECS: "0" } });
  const tracked = found.status === 1 ? "" : outputOf(args, found).toString();
  const written = readNote(repo, "subfolder-settings") ?? [];
  return [...new Set([settings, ...written, ...tracked.split("\0").filter(Boolean)])];
}

/** The file that must have the hooks if the agent starts in `cwd`. Codex reads every folder above. */
export function settingsFor({ root }: Store, agent: AgentName, cwd: string): string {
  const { settings } = AGENTS[agent];
  const folder = relative(root, realPath(cwd)).split(sep);
  if (agent === "codex" || ["", "..", ".git", dirname(settings)].includes(folder[0] ?? ""))
    return settings;
  return agent === "claude" ? PERSONAL_SETTINGS : [...folder, settings].join("/");
}

/** Git does not list such a file until it is committed, and it may never be. */
export function noteSubfolderSettings(repo: Repository, files: readonly string[]): void {
  const known = readNote(repo, "subfolder-settings") ?? [];
  writeNote(repo, "subfolder-settings", [...new Set([...known, ...files])]);
}

/** Claude Code has Git ignore its personal settings only when it writes them itself. */
export async function ignorePersonalSettings(repo: Repository): Promise<void> {
  const file = join(repo.commonDir, "info", "exclude");
  const line = `/${PERSONAL_SETTINGS}\n`;
  const text = readIfPresent(file)?.toString() ?? "";
  if (text.includes(line) || (await ignoringRule(repo, PERSONAL_SETTINGS))) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, text === "" || text.endsWith("\n") ? line : `\n${line}`);
}
