import { TRAJECTORIES_PER_CURATION } from "../../learn/curate.js";
import type { Job } from "../../learn/job.js";
import type { RoleModels } from "../../learn/roles.js";
import type { Log } from "../../trajectory/read.js";
import { sizeOf } from "../../trajectory/trajectory.js";
import type { Settings } from "../settings.js";

/** What a job is expected to send. */
export interface Forecast {
  /** The model, in words for the user. */
  to: string;
  runs: number;
  /** Whether `runs` was counted, worked out from the bytes that are left, or is only those so far. */
  basis: "counted" | "estimated" | "so-far";
  calls: number;
  tokens: number;
}

export interface ForecastOptions {
  /** Told of a large job before its first call. */
  onForecast?(forecast: Forecast): void;
}

const LARGE = { calls: 20, tokens: 100_000 };
/** Enough to judge the rest of the input by. */
const ENOUGH = { runs: 32, bytes: 1_000_000 };
const MOST_HELD = { runs: 1000, chars: 16_000_000 };
// Instructions, bullets and the reply, for a playbook of a few hundred bullets.
const TOKENS_BESIDE_LOG = { reflection: 1500, curation: 2500 };
const TOKENS_IN_DIGEST_REPLY = 500;
const CHARS_PER_TOKEN = 4;

export function isLarge({ calls, tokens }: Pick<Forecast, "calls" | "tokens">): boolean {
  return calls >= LARGE.calls || tokens >= LARGE.tokens;
}

/**
 * A file may hold one run or thousands, and any of them may be known already. So the first new runs
 * are held back for a moment, and the rest are judged by the bytes that are left. Nothing is read twice.
 */
export class Forecaster<Given extends { logs: readonly Log[] } | { jobs: unknown }> {
  /** To be read in place of the input that was given. */
  readonly input: Given;
  private readonly isOn: boolean;
  private bytesRead = 0;
  /** NaN if the size of a log is not known. */
  private readonly bytes: number;

  constructor(
    input: Given,
    private readonly models: RoleModels,
    private readonly settings: Settings,
    private readonly options: ForecastOptions,
  ) {
    const logs = "logs" in input ? input.logs : null;
    this.isOn =
      Boolean(options.onForecast && models.reflector) && !logs?.some(({ isPipe }) => isPipe);
    this.bytes = logs?.reduce((sum, { file }) => sum + (file?.size ?? Number.NaN), 0) ?? Number.NaN;
    this.input =
      this.isOn && logs ? { ...input, logs: logs.map((log) => this.counted(log)) } : input;
  }

  /** Passes on the jobs that will go to the model, once the user has been told of them. */
  async *before(jobs: AsyncGenerator<Job>): AsyncGenerator<Job> {
    if (!this.isOn) return yield* jobs;
    const held: Job[] = [];
    let [chars, firstAt, rest] = [0, 0, 0];
    for (let next = await jobs.next(); !next.done; next = await jobs.next()) {
      if (held.push(next.value) === 1) firstAt = this.bytesRead;
      chars += sizeOf(next.value.run.trajectory);
      const [since, left] = [this.bytesRead - firstAt, this.bytes - this.bytesRead];
      const canJudge = since >= ENOUGH.bytes && left > 0;
      const isFull = held.length >= MOST_HELD.runs || chars >= MOST_HELD.chars;
      if (!isFull && !(canJudge && held.length >= ENOUGH.runs)) continue;
      rest = since > 0 && left > 0 ? ((held.length - 1) * left) / since : Number.NaN;
      break;
    }
    const forecast = this.forecast(held, rest);
    if (isLarge(forecast)) this.options.onForecast?.(forecast);
    for (let job = held.shift(); job; job = held.shift()) yield job;
    yield* jobs;
  }

  /** For runs that are read together, whose first batch has its prompts built. */
  beforeBatch(batch: { runs: number; calls: number; chars: number; isLast: boolean }): void {
    if (!this.isOn) return;
    const times = batch.isLast ? 1 : this.bytes / this.bytesRead;
    const scaled = (count: number): number => Math.round(count * (times || 1));
    // One call of the Curator places what one digest teaches.
    const curations = this.models.curator ? batch.calls : 0;
    const replies = batch.calls * TOKENS_IN_DIGEST_REPLY + curations * TOKENS_BESIDE_LOG.curation;
    const forecast: Forecast = {
      to: this.models.reflector?.description ?? "",
      runs: scaled(batch.runs),
      basis: batch.isLast ? "counted" : times > 1 ? "estimated" : "so-far",
      calls: scaled(batch.calls + curations),
      tokens: scaled(batch.chars / CHARS_PER_TOKEN + replies),
    };
    if (isLarge(forecast)) this.options.onForecast?.(forecast);
  }

  /** `rest` is how many more runs are expected, or NaN if that cannot be told. */
  private forecast(held: readonly Job[], rest: number): Forecast {
    const { rounds, trajectoryChars } = this.settings;
    const runs = held.length + Math.round(rest || 0);
    const sent = held.reduce(
      (sum, { run }) => sum + Math.min(sizeOf(run.trajectory), trajectoryChars),
      0,
    );
    const perRun = sent / (held.length || 1) / CHARS_PER_TOKEN + TOKENS_BESIDE_LOG.reflection;
    const curations = this.models.curator ? Math.ceil(runs / TRAJECTORIES_PER_CURATION) : 0;
    return {
      to: this.models.reflector?.description ?? "",
      runs,
      basis: Number.isNaN(rest) ? "so-far" : rest > 0 ? "estimated" : "counted",
      calls: runs * rounds + curations,
      tokens: Math.round(runs * rounds * perRun + curations * TOKENS_BESIDE_LOG.curation),
    };
  }

  private counted(log: Log): Log {
    const add = (chunk: Uint8Array): void => {
      this.bytesRead += chunk.length;
    };
    return {
      ...log,
      async *bytes() {
        for await (const chunk of log.bytes()) {
          add(chunk);
          yield chunk;
        }
      },
    };
  }
}
