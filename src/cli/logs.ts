import { AceError } from "../errors.js";
import type { Log } from "../trajectory/read.js";
import { choice, operands, text, wholeNumber } from "./command.js";

function readShard(given: string | string[]): { index: number; of: number } {
  const [index = 0, of = 0] =
    /^(\d{1,6})\/(\d{1,6})$/
      .exec([given].flat().at(-1) ?? "")
      ?.slice(1)
      .map(Number) ?? [];
  if (index >= 1 && index <= of) return { index, of };
  throw new AceError("usage", "--shard takes I/N, with I from 1 to N, such as 3/8.");
}

export const LOGS = {
  type: "string",
  array: true,
  describe: "Files or folders (default: standard input)",
} as const;

export const INPUT = {
  format: text("The logs' format, if the guess is wrong"),
  only: choice(["failures"], "Only runs that failed or, with no verdict, had a call fail"),
  shard: {
    ...text("I/N: only the I-th of N stable shares, for one of N machines"),
    coerce: readShard,
  },
  sample: wholeNumber("At most this many runs, the same ones each time"),
} as const;

export async function logsFor(
  args: Parameters<typeof operands>[0] & { logs?: string[] },
): Promise<Log[]> {
  // yargs drops a lone "-" from its positionals.
  const dash =
    process.argv.includes("-") && !args.logs?.includes("-") && !operands(args).includes("-");
  const paths = [...(args.logs ?? []), ...operands(args), ...(dash ? ["-"] : [])];
  if (paths.length === 0 && process.stdin.isTTY) {
    throw new AceError("usage", `Name a log, or pipe one in: cat session.jsonl | ace ${args._[0]}`);
  }
  return (await import("../workflows/logs.js")).logsAt(paths, process.cwd(), () => process.stdin);
}
