import { isShellTool } from "../../trajectory/content.js";
import type { ToolStep } from "../../trajectory/trajectory.js";

/** One simple command out of a command line. */
export interface ShellCommand {
  env: string[];
  /** The program, then its arguments, quoted as they were. */
  words: string[];
  writesFile: boolean;
  /** Whether its failure would show in the line's exit status. A pipe or a `;` hides it. */
  reports: boolean;
}

const LONGEST_LINE = 20_000;
const HEREDOC = /<<-?\s*(["']?)(\w+)\b\1([^\n]*)\n[\s\S]*?\n[ \t]*\2(?=\s|$)/g;
const TOKEN =
  /&&|\|\||\d?>&\d|&>|[;|&\n]|\d?>>?|#[^\n]*|(?:"(?:[^"\\]|\\[\s\S])*"|\$'(?:[^'\\]|\\[\s\S])*'|'[^']*'|\$\([^)]{0,999}\)|\\.|[^\s;&|>])+/g;
const OPERATOR = /^(?:&&|\|\||[;|&\n])$/;
const REDIRECT = /^(?:\d?>>?|&>)$/;

const parsed = new WeakMap<ToolStep, ShellCommand[]>();

/** The commands that a step ran. None if its tool is no shell. */
export function commandsOf(step: ToolStep): ShellCommand[] {
  const { name, input } = step;
  const known = parsed.get(step);
  if (known) return known;
  const commands = isShellTool(name) && !input.startsWith("{") ? parseShell(input) : [];
  parsed.set(step, commands);
  return commands;
}

/** Enough of the shell's grammar to compare commands. It runs nothing. */
export function parseShell(line: string): ShellCommand[] {
  if (line.length > LONGEST_LINE) return [];
  const all = line.replace(HEREDOC, "$3").replaceAll("\\\n", " ").trim().match(TOKEN) ?? [];
  const tokens = all.filter((token) => !token.startsWith("#"));
  const commands: ShellCommand[] = [];
  const reporting: ShellCommand[] = [];
  let open: ShellCommand | undefined;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? "";
    if (OPERATOR.test(token)) {
      const hides = token === "&&" || !open ? 0 : token === "|" ? 1 : reporting.length;
      if (hides > 0 && (at < tokens.length - 1 || token === "&"))
        for (const command of reporting.splice(-hides)) command.reports = false;
      open = undefined;
      continue;
    }
    if (!open) {
      open = { env: [], words: [], writesFile: false, reports: true };
      commands.push(open);
      reporting.push(open);
    }
    if (REDIRECT.test(token)) open.writesFile = tokens[++at] !== "/dev/null" || open.writesFile;
    else if (open.words.length === 0 && /^\w+=/.test(token)) open.env.push(token);
    else if (!/^\d?>&\d$/.test(token)) open.words.push(token);
  }
  return commands.filter(({ words }) => words.length > 0);
}

export function textOfCommand({ env, words }: ShellCommand): string {
  return [...env, ...words].join(" ");
}

export function programOf({ words }: ShellCommand): string {
  const first = words[0] ?? "";
  return first.slice(first.lastIndexOf("/") + 1);
}

export function isFlag(word: string): boolean {
  return /^--?[a-z]/i.test(word);
}

const EDITING_TOOL = /edit|write(?!_stdin)|patch|replace|create_file|insert/i;

/** Whether the step changed a file, which may be the real reason why a later call worked. */
export function editsFiles(step: ToolStep): boolean {
  if (EDITING_TOOL.test(step.name)) return !/"command":"view"/.test(step.input);
  return commandsOf(step).some(
    (command) =>
      command.writesFile ||
      /^(?:sed|perl) .*-i|^(?:tee|patch|apply_patch|mv|rm|git (?:apply|checkout|stash|reset))\b/.test(
        command.words.join(" "),
      ),
  );
}
