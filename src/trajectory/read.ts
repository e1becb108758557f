import { basename } from "node:path";
import { AceError } from "../errors.js";
import { PAUSE, PIPE_PAUSE_MS, withPauses } from "../streams.js";
import { parseIfJson } from "../text/json.js";
import { clip, counted } from "../text/plain.js";
import { BannerWatch } from "./banner.js";
import { FORMATS, JSON_READERS, TEXT_READERS } from "./formats.js";
import type { Given } from "./given.js";
import { unpacked } from "./inspect-archive.js";
import { JsonLog, NEVER_ENDS } from "./json-log.js";
import { isKnown } from "./json-runs.js";
import { opensJson } from "./json-values.js";
import { type Bytes, LineSplitter, plainBytes } from "./lines.js";
import type { TextReader } from "./reader.js";
import { hasSpeakers, plainText } from "./readers/plain-text.js";
import { Spool } from "./spool.js";
import { readText } from "./text-logs.js";
import type { Run } from "./trajectory.js";
import type { Transcript } from "./transcript.js";

/** A plain file, as it was when it was listed. */
export interface LogFile {
  /** An absolute path. */
  path: string;
  size: number;
  mtimeMs: number;
}

export interface Log {
  /** How the user would name it: a path as they gave it, or `stdin`. */
  name: string;
  /** It turned up in a folder, where not every text file is a log. */
  found?: boolean;
  /** It can be read only once, and may stay open with nothing more to give. */
  isPipe?: boolean;
  /** Tells apart files with one name. */
  place?: string;
  file?: LogFile;
  /** Runs that began before this are left out, for when that does not hold for all the logs. */
  since?: Date;
  /** What its runs were given, if whoever handed it over has said which render was theirs. */
  given?: Given;
  bytes(): Bytes;
}

export interface ReadOptions {
  /** Only this format's readers are tried. */
  format?: string;
  warn(message: string): void;
  /** Told of a part of the log that is broken. The rest is still read. */
  fault(message: string): void;
  /** Is given what a pipe has so far of runs that are not over. Each call replaces the last. */
  onUnfinished?(runs: Run[]): Promise<void>;
}

const NEVER = Number.POSITIVE_INFINITY;
const UNSAVED_MS = 800;

/** Streams the runs in one log, whatever its format. Throws if it holds none. */
export async function* readRuns(log: Log, options: ReadOptions): AsyncGenerator<Run> {
  const parser = new LogParser(log, options);
  const lines = new LineSplitter(log.name);
  // When the pipe counts as silent, and when what has come since the last pause must be handed on.
  let [silentAt, overdueAt, cost] = [NEVER, NEVER, 0];
  const dueAt = (): number | null => (overdueAt === NEVER ? null : Math.min(silentAt, overdueAt));
  const bytes = plainBytes(unpacked(log.bytes(), log.name), log.name);
  for await (const chunk of withPauses(bytes, dueAt)) {
    if (chunk !== PAUSE) {
      yield* parser.push(lines.push(chunk));
      if (!log.isPipe || !options.onUnfinished) continue;
      // A long session is read again each time, which must not take all of the time.
      silentAt = performance.now() + Math.max(PIPE_PAUSE_MS, 3 * cost);
      overdueAt = Math.min(overdueAt, silentAt + UNSAVED_MS);
      continue;
    }
    const began = performance.now();
    if (parser.isWholeWith(lines.peek())) yield* parser.push(lines.take());
    const { ended, unfinished } = parser.soFar();
    yield* ended;
    await options.onUnfinished?.(unfinished);
    [overdueAt, cost] = [NEVER, performance.now() - began];
  }
  yield* parser.push(lines.take());
  yield* parser.end();
  await options.onUnfinished?.([]);
}

class LogParser {
  private mode: "undecided" | "json" | "text" = "undecided";
  /** The lines so far, until it is clear that they are JSON, which is streamed. */
  private readonly text = new Spool(() => this.name);
  private readonly json: JsonLog;
  private readonly banner: BannerWatch | null;
  private readonly textReaders: readonly TextReader[];
  private readonly name: string;
  private runs = 0;
  private skipped = 0;
  private faults = 0;
  /** The digests of the runs that were given at a pause, and are still open to more records. */
  private givenEarly = new Set<string>();

  constructor(
    private readonly log: Log,
    private readonly options: ReadOptions,
  ) {
    const { name } = log;
    this.name = name;
    const isWanted = ({ format }: { format: string }): boolean =>
      (options.format ?? format) === format;
    const jsonReaders = JSON_READERS.filter(isWanted);
    this.textReaders = TEXT_READERS.filter(isWanted);
    this.banner = jsonReaders.length > 0 ? new BannerWatch(name, jsonReaders) : null;
    this.json = new JsonLog(name, jsonReaders, (line, message) => {
      this.faults++;
      options.fault(`${name}:${line}: ${message}`);
    });
  }

  *push(lines: readonly string[]): Generator<Run> {
    let at = 0;
    while (this.mode !== "json" && at < lines.length) {
      const start = this.keep(lines[at++] ?? "");
      if (start === undefined) continue;
      this.mode = "json";
      // The banner's lines go in as blank ones, so that line numbers stay right.
      yield* this.finish(this.json.push(linesOf(this.text.take()).fill("", 0, start)));
    }
    yield* this.finish(this.json.push(lines.slice(at)));
  }

  /** Keeps a line as text. If it shows that the log is JSON, gives the line where that starts. */
  private keep(line: string): number | undefined {
    this.text.add(`${line}\n`);
    const opensWithJson = this.mode === "undecided" && this.banner && opensJson(line.slice(0, 200));
    if (line.trim()) this.mode = "text";
    return opensWithJson ? 0 : this.banner?.look(line);
  }

  /** Whether this line, which has no ending yet, closes a JSON value. */
  isWholeWith(line: string): boolean {
    return this.mode === "json"
      ? this.json.closesWith(line)
      : isKnown(parseIfJson(line), JSON_READERS);
  }

  /** The runs that more input could add to. One whose log says how it ended need not wait for that. */
  soFar(): Record<"ended" | "unfinished", Run[]> {
    const isText = this.mode === "text" && this.textReaders.length > 0;
    const open = isText
      ? readText(asText(this.text.peek()), this.textReaders)
      : this.json.splitter.peek();
    const runs = open.flatMap((transcript) => this.toRun(transcript) ?? []);
    const hasEnded = ({ trajectory }: Run): boolean => !isText && trajectory.outcome !== undefined;
    const earlier = this.givenEarly;
    this.givenEarly = new Set(runs.filter(hasEnded).map(({ source }) => source.digest));
    return {
      ended: runs.filter((run) => hasEnded(run) && !earlier.has(run.source.digest)),
      unfinished: runs.filter((run) => !hasEnded(run)),
    };
  }

  *end(): Generator<Run> {
    const { name, json } = this;
    if (this.mode === "json") yield* this.finish(json.end());
    else if (this.mode === "text") yield* this.finish(this.readAsText());
    if (this.runs === 0) {
      if (this.faults === 0) throw this.whyNoRun();
      return;
    }
    if (json.cutOffAt)
      this.options.warn(`${name}:${json.cutOffAt}: the last record is cut off. The rest is used.`);
    const skipped = this.skipped + json.splitter.unknown;
    if (skipped > 0)
      this.options.warn(`${name}: skipped ${counted(skipped, "record")} of an unknown kind.`);
    if (json.strays > 0)
      this.options.warn(`${name}: skipped ${counted(json.strays, "line")} of text among the JSON.`);
    for (const warning of json.splitter.misreads.warnings())
      this.options.warn(`${name}: ${warning}`);
  }

  private readAsText(): Transcript[] {
    const { name, textReaders, options } = this;
    if (textReaders.length === 0)
      throw new AceError(
        "unknown-format",
        `${name} is text, and not ${options.format}. Leave out --format.`,
      );
    const lines = asText(this.text.take());
    if (this.log.found && !options.format && !/\.(?:log|txt|out)(?:\.gz|\.zst)?$/i.test(name)) {
      const isLog =
        hasSpeakers(lines) ||
        textReaders.some((reader) => reader !== plainText && reader.claims(lines));
      if (!isLog) throw new AceError("unknown-format", `${name} does not read as a log.`);
    }
    const records = lines.filter(
      (line) => /^\{"/.test(line) && isKnown(parseIfJson(line), JSON_READERS),
    ).length;
    if (records > 1)
      options.warn(
        `${name} is read as text, though ${records} lines look like a JSON log. If they are one, give it apart.`,
      );
    return this.json.splitter.misreads.check(readText(lines, textReaders));
  }

  private *finish(transcripts: Iterable<Transcript>): Generator<Run> {
    for (const transcript of transcripts) {
      this.skipped += transcript.skipped;
      const run = this.toRun(transcript);
      if (!run) continue;
      this.runs++;
      if (!this.givenEarly.delete(run.source.digest)) yield run;
    }
  }

  private toRun(transcript: Transcript): Run | undefined {
    const run = transcript.toRun(basename(this.name)) ?? undefined;
    if (run && this.log.place) run.source.place = this.log.place;
    return run;
  }

  private whyNoRun(): AceError {
    const { name } = this;
    const { cutOffAt, splitter } = this.json;
    if (this.mode === "undecided")
      return new AceError("no-trajectory", `${name} is empty. Give ace an agent's log.`);
    if (cutOffAt && !splitter.recognised)
      return new AceError("bad-input", `${name}:${cutOffAt}: ${NEVER_ENDS}`);
    if (splitter.recognised || splitter.unknown === 0)
      return new AceError("no-trajectory", `${name} holds no conversation: no task and no step.`);
    const keys =
      splitter.unknownKeys.length > 0
        ? ` (its keys are ${clip(splitter.unknownKeys.join(", "), 200)})`
        : "";
    const { format } = this.options;
    const message = format
      ? `${name} is JSON${keys}, but not in the format ${format}. Leave out --format.`
      : `${name} is JSON in no format that ace knows${keys}. The formats are ${FORMATS.join(", ")}.`;
    return new AceError("unknown-format", message);
  }
}

function linesOf(kept: string): string[] {
  return kept.slice(0, -1).split("\n");
}

function asText(kept: string): string[] {
  return linesOf(kept).map((line) => line.replaceAll("\u00a0", " ").replaceAll("\0", ""));
}
