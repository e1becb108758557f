import type {
  ArgumentsCamelCase,
  Argv,
  InferredOptionTypes,
  Options,
  PositionalOptions,
} from "yargs";
import { AceError } from "../errors.js";
import type { Store, StoreOptions } from "../store/store.js";
import type { Invocation } from "../workflows/context.js";
import type { Reader } from "../workflows/render.js";
import { type Flags, flagsIn } from "../workflows/settings.js";
import { warn } from "./output.js";
import { pushListing } from "./push-listing.js";

type OptionTable = Record<string, Options & { range?: Range }>;

export interface Command<
  Named extends OptionTable,
  Placed extends Record<string, PositionalOptions>,
> {
  /** As yargs takes it, such as `vote <id> <verdict>`. */
  usage: string;
  summary: string;
  /** Each command line, and what it does. */
  examples: Record<string, string>;
  positionals?: Placed;
  options?: Named;
  /** Headings for the help, each with some of the options. */
  groups?: Record<string, OptionTable>;
  prepare?(parser: Argv): void;
  /** It imports its workflow itself, so that no command pays for another's libraries. */
  run(args: ArgumentsCamelCase<InferredOptionTypes<Named & Placed>>): Promise<void>;
}

export function command<
  const Named extends OptionTable = Record<never, never>,
  const Placed extends Record<string, PositionalOptions> = Record<never, never>,
>(spec: Command<Named, Placed>): (program: Argv) => void {
  // yargs would wrap an example in the middle, where it could not be copied.
  const lines = Object.entries(spec.examples).map(([line, what]) => `  # ${what}\n  ${line}`);
  const build = (parser: Argv) => {
    spec.prepare?.(parser);
    for (const [name, each] of Object.entries(spec.positionals ?? {}))
      parser.positional(name, each);
    for (const [name, { range, ...each }] of Object.entries<OptionTable[string]>(
      spec.options ?? {},
    ))
      parser.option(
        name,
        range ? { ...each, coerce: (given) => inRange(name, given, range) } : each,
      );
    for (const [title, some] of Object.entries(spec.groups ?? {}))
      parser.group(Object.keys(some), title);
    return parser.epilogue(`Examples:\n${lines.join("\n\n")}`) as Argv<
      InferredOptionTypes<Named & Placed>
    >;
  };
  return (program) => void program.command(spec.usage, spec.summary, build, spec.run);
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

export interface Range {
  least: number;
  most?: number;
  whole?: boolean;
}

export function numberFrom(describe: string, range: Range) {
  return { type: "number", requiresArg: true, range, describe } as const;
}

export function wholeNumber(describe: string, most?: number) {
  return numberFrom(describe, { least: 1, most, whole: true });
}

function inRange(name: string, given: number | number[], { least, most, whole }: Range): number {
  const value = [given].flat().at(-1) ?? Number.NaN;
  const fits = value >= least && value <= (most ?? Number.MAX_SAFE_INTEGER);
  if (fits && (!whole || Number.isInteger(value))) return value;
  const range = most === undefined ? `of ${least} or more` : `from ${least} to ${most}`;
  throw new AceError("usage", `--${name} takes a ${whole ? "whole " : ""}number ${range}.`);
}

export const READS = {
  playbook: { ...text("A playbook's name or path (default: default)"), alias: "p" },
  json: flag("Print JSON"),
} as const;

export const WRITES = {
  ...READS,
  "dry-run": flag("Show what would change, and change nothing"),
} as const;

/** For a command that covers every playbook unless one is named. */
export const COVERS_ALL = {
  playbook: { ...text("A playbook's name or path (default: all of them)"), alias: "p" },
} as const;

/** What follows `--`, which may look like options and is not. */
export function operands({ _: words }: { _: (string | number)[] }): string[] {
  return words.slice(1).map(String);
}

export function where({ playbook }: { playbook?: string }): Reader {
  return { cwd: process.cwd(), env: process.env, playbook, warn };
}

/** For a workflow that may call a model. */
export function invocationOf(args: Flags & { playbook?: string }): Invocation & Reader {
  return { ...where(args), flags: flagsIn(args) };
}

/** For a workflow that may push. */
export function storeOptions(args: { playbook?: string; json?: boolean }): StoreOptions {
  return { ...where(args), beforePush: pushListing(args) };
}

export async function storeFor(args: { playbook?: string; json?: boolean }): Promise<Store> {
  const { openStore } = await import("../store/store.js");
  return openStore(storeOptions(args));
}
