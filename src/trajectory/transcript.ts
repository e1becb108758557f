import { createHash } from "node:crypto";
import { shortHash } from "../text/hash.js";
import { canonicalJson, isObject } from "../text/json.js";
import { stripEscapeCodes } from "../text/plain.js";
import { renderedIds } from "../text/rendered.js";
import { CallPairs } from "./call-pairs.js";
import { textOf, toolFolder, toolInput, wordsOf } from "./content.js";
import { factsIn, type RawFacts } from "./facts.js";
import { isCancellation, usersOwnWords } from "./harness.js";
import { marksOf } from "./marks.js";
import { digestWith, RawLines } from "./raw-lines.js";
import type { MessageStep, Run, Step, ToolStep, Trajectory } from "./trajectory.js";
import { idOfContent, idOfRun } from "./trajectory.js";

export interface Call {
  id?: unknown;
  name: unknown;
  input: unknown;
  agent?: string;
  /** The id of the model's reply. A call that one reply gives twice is one call. */
  reply?: unknown;
}

interface CallResult {
  id?: unknown;
  output: string;
  failed?: boolean;
  /** The harness answered in the call's place, so the call neither worked nor failed. */
  cancelled?: boolean;
  /** For a result whose call is not in the log. */
  name?: unknown;
  agent?: string;
}

// How far back a result that came before its call is looked for, to be moved.
const MOST_STEPS_EARLY = 200;

/** What every reader writes a run into, one raw record at a time. */
export class Transcript {
  readonly trajectory: Trajectory;
  /** The run's own id, in parts, where the format has one that no other run shares. */
  ownId: string[] | undefined;
  /**
   * What an earlier `ace parse` worked out. The digest is there only if the run is unchanged since.
   */
  knownSource: { id: string; to?: number; digest?: string } | undefined;
  /**
   * What the steps that are added next came from, such as a record's id. A fork's copy of the record
   * has the same, and no other run has.
   */
  origin: string | undefined;
  /** Where the calls that are added next ran, for a log that says so in each record. */
  folder: string | undefined;
  /** What the run shares with its forks, where that is not its first step. */
  family: string | undefined;
  /** From `idOfSession`, for an agent that has hooks. */
  session: string | undefined;
  /** How many records were of a kind that the reader does not know. */
  skipped = 0;
  /** The steps that were made for a result whose call was not there. */
  readonly resultsAlone = new Set<ToolStep>();
  private readonly hash = createHash("sha256");
  private readonly digests: string[] = [];
  /** The raw records, for as long as they are the lines of a text log. */
  private readonly lines: string[] = [];
  private readonly completedAt = new Map<Step, number>();
  private readonly origins = new Map<Step | "task", string>();
  private readonly pairs = new CallPairs();

  constructor(format: string) {
    this.trajectory = { format, task: undefined, agent: undefined, steps: [] };
  }

  /**
   * Counts a raw record into the digest, before any step is read from it. Which records a reader
   * passes here is part of the stored format: change that, and every log looks new.
   */
  consume(record: unknown): void {
    if (typeof record === "string" && this.lines.length === this.digests.length)
      this.lines.push(record);
    this.digests.push(digestWith(this.hash, record));
  }

  add<Added extends Step>(step: Added): Added {
    this.trajectory.steps.push(step);
    if (this.origin) this.origins.set(step, this.origin);
    this.touch(step);
    return step;
  }

  /** Notes that the current record added to this step. */
  touch(step: Step): void {
    this.completedAt.set(step, this.digests.length);
  }

  /** Takes the values as the log has them. The first usable one of each stands. */
  describe(facts: RawFacts): void {
    // Some logs give these in every record.
    const isNew = (name: keyof RawFacts): boolean =>
      Boolean(facts[name] || facts[name] === 0) && !(name in this.trajectory);
    if (!(Object.keys(facts) as (keyof RawFacts)[]).some(isNew)) return;
    for (const [name, value] of Object.entries(factsIn(facts)))
      if (value !== undefined && !(name in this.trajectory))
        Object.assign(this.trajectory, { [name]: value });
  }

  /** Notes the playbook in a text that the model was given. `say` and `userTurn` do so themselves. */
  prompted(text: string): void {
    const ids = renderedIds(text);
    if (ids.length > 0)
      this.trajectory.shown = [...new Set([...(this.trajectory.shown ?? []), ...ids])];
  }

  /** As `prompted`, for each text anywhere in a JSON value. */
  promptedWithin(value: unknown): void {
    if (typeof value === "string") this.prompted(value);
    else if (Array.isArray(value) || isObject(value))
      for (const each of Object.values(value)) this.promptedWithin(each);
  }

  say(role: MessageStep["role"], content: unknown, agent?: string): void {
    const text = stripEscapeCodes(textOf(content)).trim();
    if (role !== "assistant") this.prompted(text);
    if (text) this.add({ type: "message", role, text, agent });
  }

  /** A turn that the log gives to the user. The first real one is the task. */
  userTurn(content: unknown, agent?: string): void {
    const whole = stripEscapeCodes(wordsOf(content));
    this.prompted(whole);
    const text = usersOwnWords(whole);
    if (text && !agent && this.trajectory.task === undefined) {
      this.trajectory.task = text;
      if (this.origin) this.origins.set("task", this.origin);
    } else this.say((agent ?? this.trajectory.agent) ? "system" : "user", text, agent);
  }

  /** A call that the log has had before, or whose result came first, adds no second step. */
  call({ id, name, input, agent, reply }: Call): ToolStep {
    const call = toolStep(name, input, agent);
    call.unfinished = true;
    const step = this.pairs.call(id, call, reply);
    const cwd = toolFolder(call.name, input) ?? this.folder;
    if (cwd && cwd !== this.trajectory.cwd) step.cwd = cwd;
    if (step === call) return this.add(step);
    if (this.resultsAlone.delete(step)) {
      step.agent = agent;
      // It takes its call's place, after what the agent said first.
      const { steps } = this.trajectory;
      const at = steps.indexOf(step, -MOST_STEPS_EARLY);
      if (at >= 0) {
        steps.splice(at, 1);
        this.add(step);
      } else this.touch(step);
    }
    return step;
  }

  /** Ids can be reused or empty, so a result goes to the oldest open call with its id. */
  result({ id, output: raw, failed = false, cancelled, name, agent }: CallResult): ToolStep {
    const output = stripEscapeCodes(raw);
    const alone = toolStep(name, "", agent);
    alone.output = output;
    const step = this.pairs.result(id, alone);
    if (step === alone) this.resultsAlone.add(this.add(step));
    const neverRan = cancelled || (failed && isCancellation(output));
    step.output = output;
    step.failed = failed && !neverRan;
    step.unfinished = neverRan || undefined;
    this.touch(step);
    return step;
  }

  /** Null if the records held no conversation. */
  toRun(name: string): Run | null {
    const { trajectory, ownId, knownSource: known } = this;
    if (!trajectory.task && trajectory.steps.length === 0) return null;
    trajectory.steps = trajectory.steps.filter(
      (step) => step.type === "message" || !this.pairs.isLeftOver(step),
    );
    const marks = marksOf(trajectory, this.origins);
    const family = this.family ?? marks?.task ?? marks?.steps.find(Boolean);
    const asParsed =
      known?.to && known.digest ? [...Array<string>(known.to - 1).fill(""), known.digest] : null;
    const digests = asParsed ?? this.digests;
    const digest = digests.at(-1) ?? "";
    const id = known?.id ?? (ownId ? idOfRun(ownId) : idOfContent(digest));
    const { lines } = this;
    const [after, last] = [digests.at(-2), lines[digests.length - 1]];
    const lastLine = after && last ? { after, length: last.length } : undefined;
    return {
      trajectory,
      source: {
        id,
        name,
        to: digests.length,
        digest,
        ...(lastLine && { lastLine }),
        ...(family && { family }),
      },
      ...(marks && { marks }),
      ...(this.session && { session: this.session }),
      ...(lines.length > 0 && { lines: new RawLines(lines) }),
      hasOwnId: ownId !== undefined,
      digests,
      stepRecords: trajectory.steps.map(
        (step) => (asParsed ? undefined : this.completedAt.get(step)) ?? digests.length,
      ),
    };
  }
}

function toolStep(given: unknown, input: unknown, agent: string | undefined): ToolStep {
  const name = typeof given === "string" && given ? given : "tool";
  return { type: "tool", name, input: toolInput(name, input), agent };
}

/** Tells whether a trajectory that `ace parse` printed has been edited. */
export function checkOf(trajectory: object): string {
  return shortHash(canonicalJson({ ...trajectory, source: undefined }));
}
