import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { currentBranch } from "../../branches/target.js";
import { AceError } from "../../errors.js";
import { readSetting } from "../../git/repository.js";
import { writeSetting } from "../../git/write-setting.js";
import { idsInBlocks } from "../../store/block-bullets.js";
import { confinedPath } from "../../store/location.js";
import type { Setup } from "../../store/setup.js";
import type { Store } from "../../store/store.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { commandFile, isFromNpx, shellWord } from "../../system/own-paths.js";
import { decode, encodeLike } from "../../text/encoding.js";
import { chooseModel } from "../../workflows/model-choice.js";
import {
  AFTER_CLEAR,
  AGENTS,
  type AgentName,
  type HookedAgent,
  type HookedEvent,
  PERSONAL_SETTINGS,
} from "./agents.js";
import {
  ignorePersonalSettings,
  noteSubfolderSettings,
  settingsFiles,
  settingsFor,
} from "./places.js";
import { playbookFlag } from "./playbook-flag.js";
import { SettingsFile } from "./settings-file.js";
import { type HookModel, modelNote, removeNote, writeNote } from "./state.js";

interface InstallOptions extends Omit<HookModel, "baseUrl" | "viaFolder"> {
  /** For Claude Code: use only the settings that are not committed. */
  local?: boolean;
  dryRun?: boolean;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface InstallReport {
  /** The first of `files`. */
  file: string;
  /** Every settings file that has the hooks. */
  files: string[];
  changed: boolean;
  /** Who will see the logs. Null stands for rules. */
  model: string | null;
  /** The filter that each log goes through first. */
  redactCommand: string | null;
  /** The share of sessions from which each bullet is withheld. */
  holdout: number | null;
  setup: Setup | null;
}

/** Tells the alias that ace set from one of the user's own. */
const ALIAS_MARK = "ace_cli=";
/** One that only names Node and the bundle, by their full paths, is ace's too. */
const BARE_ALIAS = /^!'?(\/|\w:).*node(\.exe)?'? '?(\/|\w:).*[\\/]dist[\\/]cli\.js'?$/;

function argumentsFor(store: Store, agent: AgentName, flag?: string): string {
  return `hook run ${agent}${playbookFlag(store)}${flag ? ` --${flag}` : ""}`;
}

/**
 * It holds no path, so a team can share it. Git finds `git-ace` on PATH or else the clone's alias,
 * and for a teammate with neither it does nothing. Windows PowerShell has no `||`.
 */
function commandFor(store: Store, agent: AgentName, { flag, isQuiet }: HookedEvent): string {
  // Shells agree on the quoting of nothing else, and a link in a clone can choose the name.
  if (!/^[\p{L}\p{M}\p{N}_./ -]+$/u.test(store.name))
    throw new AceError(
      "unsafe-path",
      `${store.path} cannot be named in a hook's command. Keep its path to letters, digits, spaces and _ . - /`,
    );
  const ace = "git -c help.autocorrect=never ace";
  // Only an alias can drop Git's complaint in every shell, since Git runs that with sh.
  const program = isQuiet ? `git -c 'alias.quiet-ace=!${ace} 2>/dev/null' quiet-ace` : ace;
  return `${program} ${argumentsFor(store, agent, flag)} ; exit 0`;
}

function oursFor(
  store: Store,
  agent: AgentName,
  flags = [undefined, AFTER_CLEAR],
): (command: string) => boolean {
  const endings = flags.map((flag) => `ace ${argumentsFor(store, agent, flag)}`);
  return (command) =>
    command.split(/;|\|\|/).some((part) => endings.some((end) => part.trim().endsWith(end)));
}

function openSettings({ root }: Store, agent: AgentName, file: string) {
  const path = confinedPath(root, join(root, file));
  const bytes = readIfPresent(path);
  const events = Object.keys(AGENTS[agent].events);
  const settings = new SettingsFile(bytes ? decode(bytes, file) : "", file, events);
  const before = settings.toString();
  /** Whether anything was changed. */
  const save = (dryRun?: boolean): boolean => {
    if (settings.toString() === before) return false;
    if (dryRun) return true;
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    if (settings.isEmpty()) rmSync(path);
    else writeAtomically(path, encodeLike(settings.toString(), bytes), { mode });
    return true;
  };
  return { settings, save };
}

export interface Installed {
  file: string;
  /** The events that `install` would add a hook for. */
  missing: string[];
}

/** The settings files that have this playbook's hooks. */
export async function installedIn(store: Store, agent: AgentName): Promise<Installed[]> {
  const isOurs = oursFor(store, agent);
  return (await settingsFiles(store, agent)).flatMap((file) => {
    const { settings } = openSettings(store, agent, file);
    const missing = Object.keys(AGENTS[agent].events).filter((each) => !settings.has(each, isOurs));
    return settings.find(isOurs).length > 0 ? { file, missing } : [];
  });
}

/** The files that have the hooks already, and those that need them. */
async function filesToWrite(
  store: Store,
  agent: AgentName,
  { local, cwd }: InstallOptions,
): Promise<string[]> {
  if (local) return [PERSONAL_SETTINGS];
  const found = (await installedIn(store, agent)).map(({ file }) => file);
  const { settings } = AGENTS[agent];
  if (agent !== "claude") return [...new Set([settings, ...found, settingsFor(store, agent, cwd)])];
  const wasLocal = found[0] === PERSONAL_SETTINGS;
  return wasLocal ? found : [settings, PERSONAL_SETTINGS];
}

function putHooks(store: Store, agent: AgentName, settings: SettingsFile): void {
  const { events }: HookedAgent = AGENTS[agent];
  for (const [event, hooked] of Object.entries(events)) {
    const { timeout, flag, matcher } = hooked;
    // Without the flag, it is a hook that the user added, to answer every prompt.
    if (flag && settings.has(event, oursFor(store, agent, [undefined]))) continue;
    const command = commandFor(store, agent, hooked);
    settings.put(event, { type: "command", command, timeout }, oursFor(store, agent), matcher);
  }
}

export async function install(
  store: Store,
  agent: AgentName,
  options: InstallOptions,
): Promise<InstallReport> {
  const { local, dryRun, redactCommand } = options;
  const holdout = options.holdout || undefined;
  if (local && agent !== "claude")
    throw new AceError(
      "usage",
      `${AGENTS[agent].title} has no personal settings in a project, so it takes no --local.`,
    );
  const files = await filesToWrite(store, agent, options);
  const opened = files.map((file) => openSettings(store, agent, file));
  const { chosen, description } = await chooseModel(store, options);
  for (const { settings } of opened) putHooks(store, agent, settings);
  if (holdout && (await idsInBlocks({ ...store, cwd: store.root, playbook: store.file })).size > 0)
    store.warn(
      "A block in an instruction file gives its bullets to every session, so the holdout cannot withhold those. Delete the block to measure them.",
    );
  const { setup } = await currentBranch(store, { dryRun });
  if (!dryRun) {
    writeNote(store.repo, modelNote(agent, store.path), { ...chosen, redactCommand, holdout });
    if (agent === "claude") await ignorePersonalSettings(store.repo);
    else if (files.length > 1) noteSubfolderSettings(store.repo, files.slice(1));
    await registerAlias(store);
    if (isFromNpx())
      store.warn(
        "This ace is in npx's cache, and the hooks stop when npm clears that. Install it with `npm install --global` to keep them.",
      );
  }
  return {
    file: files[0] as string,
    files,
    changed: opened.filter(({ save }) => save(dryRun)).length > 0,
    model: description,
    redactCommand: redactCommand ?? null,
    holdout: holdout ?? null,
    setup,
  };
}

/** Gives the files that were changed. */
export async function uninstall(
  store: Store,
  agent: AgentName,
  dryRun?: boolean,
): Promise<string[]> {
  const files = (await installedIn(store, agent)).map(({ file }) => file);
  const changed = files.filter((file) => {
    const { settings, save } = openSettings(store, agent, file);
    settings.remove(oursFor(store, agent));
    return save(dryRun);
  });
  // Even if no file has the hooks now, another branch or a later pull may bring them back.
  if (!dryRun) removeNote(store.repo, modelNote(agent, store.path));
  return changed;
}

/** An agent started from a desktop often has a shorter PATH than the shell that ran `install`. */
async function registerAlias({ repo }: Store): Promise<void> {
  const [node, cli] = [process.execPath, commandFile()].map(shellWord);
  // A version manager may take this Node away, and npx this ace.
  const alias = [
    `!${ALIAS_MARK}${cli}; node=${node}; [ -x "$node" ] || node=node;`,
    `[ -f "$ace_cli" ] || { echo "ace: $ace_cli has gone. Install ace, and run its hook install again." >&2; exit 1; };`,
    `"$node" "$ace_cli"`,
  ].join(" ");
  const existing = await readSetting(repo, "alias.ace");
  const isOurs =
    existing === null || existing.startsWith(`!${ALIAS_MARK}`) || BARE_ALIAS.test(existing);
  if (existing !== alias && isOurs) await writeSetting(repo, "alias.ace", alias);
}
