import { loadConfig } from "../config/load.js";
import { redactRun } from "../learn/redact-run.js";
import { locatePlaybook } from "../store/location.js";
import type { Log, ReadOptions } from "../trajectory/read.js";
import { type Selection, select } from "../trajectory/select.js";
import type { Run, Trajectory } from "../trajectory/trajectory.js";
import { checkOf } from "../trajectory/transcript.js";
import { runsIn } from "./logs.js";

export interface ParseOptions extends ReadOptions, Selection {
  cwd: string;
  /** Show the text as a model would be sent it. */
  redact?: boolean;
  redactCommand?: string;
}

export type Parsed = Trajectory & {
  source: Omit<Run["source"], "name" | "place" | "lastLine"> & { check: string };
};

export async function* parse(logs: readonly Log[], options: ParseOptions): AsyncGenerator<Parsed> {
  const { cwd, redactCommand: command } = options;
  const redacting = options.redact || command !== undefined;
  const patterns = (redacting && (await loadConfig(locatePlaybook(cwd).root)).redact) || [];
  for await (const raw of select(runsIn(logs, options), options)) {
    const {
      trajectory,
      source: { name: _, place: __, lastLine: ___, ...source },
    } = redacting ? await redactRun(raw, { patterns, command, cwd }) : raw;
    yield { ...trajectory, source: { ...source, check: checkOf(trajectory) } };
  }
}
