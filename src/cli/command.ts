import type { ArgumentsCamelCase, Argv } from "yargs";
import { AceError } from "../errors.js";
import type { Store, StoreOptions } from "../store/store.js";
import { warn } from "./output.js";

export interface Command<Arguments> {
  /** As yargs takes it, such as `vote <id> <verdict>`. */
  usage: string;
  summary: string;
  /** Each command line, and what it does. */
  examples: Record<string, string>;
  options(parser: Argv): Argv<Arguments>;
  /** It imports its workflow itself, so that no command pays for another's libraries. */
  run(args: ArgumentsCamelCase<Arguments>): Promise<void>;
}

export function command<Arguments>({
  usage,
  summary,
  examples,
  options,
  run,
}: Command<Arguments>): (program: Argv) => void {
  // yargs would wrap an example in the middle, where it could not be copied.
  const lines = Object.entries(examples).map(([line, what]) => `  # ${what}\n  ${line}`);
  const build = (parser: Argv): Argv<Arguments> =>
    options(parser).epilogue(`Examples:\n${lines.join("\n\n")}`);
  return (program) => void program.command(usage, summary, build, run);
}

/** An option that takes one piece of text. Given twice, the last counts. */
export function text(describe: string) {
  const last = (value: string | string[]): string => [value].flat().at(-1) ?? "";
  return { type: "string", requiresArg: true, coerce: last, describe } as const;
}

/** An option that may be given several times. */
export function texts(describe: string) {
  return { type: "string", array: true, requiresArg: true, describe } as const;
}

export function choice<const Choice extends string>(choices: readonly Choice[], describe: string) {
  const last = (value: Choice | Choice[]): Choice => [value].flat().at(-1) as Choice;
  return { type: "string", requiresArg: true, choices, coerce: last, describe } as const;
}

export function flag(describe: string) {
  return { type: "boolean", describe } as const;
}

interface Range {
  least: number;
  most?: number;
  whole?: boolean;
}

export function numberFrom(name: string, describe: string, { least, most, whole }: Range) {
  const check = (given: number | number[]): number => {
    const value = [given].flat().at(-1) ?? Number.NaN;
    const fits = value >= least && value <= (most ?? Number.MAX_SAFE_INTEGER);
    if (fits && (!whole || Number.isInteger(value))) return value;
    const range = most === undefined ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new AceError("usage", `--${name} takes a ${whole ? "whole " : ""}number ${range}.`);
  };
  return { type: "number", requiresArg: true, coerce: check, describe } as const;
}

export function wholeNumber(name: string, describe: string, most?: number) {
  return numberFrom(name, describe, { least: 1, most, whole: true });
}

export const READS = {
  playbook: { ...text("A playbook's name or path (default: default)"), alias: "p" },
  json: flag("Print JSON"),
} as const;

export const WRITES = {
  ...READS,
  "dry-run": flag("Show what would change, and change nothing"),
} as const;

/** What follows `--`, which may look like options and is not. */
export function operands({ _: words }: { _: (string | number)[] }): string[] {
  return words.slice(1).map(String);
}

export function where({ playbook }: { playbook?: string }): StoreOptions {
  return { cwd: process.cwd(), playbook, warn };
}

export async function storeFor(args: { playbook?: string }): Promise<Store> {
  return (await import("../store/store.js")).openStore(where(args));
}
