import { createHash } from "node:crypto";
import { shortHash } from "../text/hash.js";
import { asName, canonicalJson } from "../text/json.js";
import { stripEscapeCodes } from "../text/plain.js";
import { renderedIds } from "../text/rendered.js";
import { textOf, toolInput, wordsOf } from "./content.js";
import { factsIn, type RawFacts } from "./facts.js";
import { usersOwnWords } from "./harness.js";
import { digestWith, RawLines } from "./raw-lines.js";
import type { MessageStep, Run, Step, ToolStep, Trajectory } from "./trajectory.js";
import { idOfContent } from "./trajectory.js";

export interface Call {
  id?: unknown;
  name: unknown;
  input: unknown;
  agent?: string;
}

interface CallResult {
  id?: unknown;
  output: string;
  failed?: boolean;
  /** For a result whose call is not in the log. */
  name?: unknown;
  agent?: string;
}

/** The calls that share an id, and how many of them have had their result. */
interface Calls {
  steps: ToolStep[];
  answered: number;
}

/** What every reader writes a run into, one raw record at a time. */
export class Transcript {
  readonly trajectory: Trajectory;
  /** The run's own id, in parts, where the format has one that no other run shares. */
  ownId: string[] | undefined;
  /**
   * What an earlier `ace parse` worked out. The digest is there only if the run is unchanged since.
   */
  knownSource: { id: string; to?: number; digest?: string } | undefined;
  /** How many records were of a kind that the reader does not know. */
  skipped = 0;
  /** The steps that were made for a result whose call was not there. */
  readonly resultsAlone = new Set<ToolStep>();
  private readonly hash = createHash("sha256");
  private readonly digests: string[] = [];
  /** The raw records, for as long as they are the lines of a text log. */
  private readonly lines: string[] = [];
  private readonly completedAt = new Map<Step, number>();
  private readonly calls = new Map<string, Calls>();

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
    this.touch(step);
    return step;
  }

  /** Notes that the current record added to this step. */
  touch(step: Step): void {
    this.completedAt.set(step, this.digests.length);
  }

  /** Takes the values as the log has them. The first usable one of each stands. */
  describe(facts: RawFacts): void {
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
    if (text && !agent && this.trajectory.task === undefined) this.trajectory.task = text;
    else this.say((agent ?? this.trajectory.agent) ? "system" : "user", text, agent);
  }

  call({ id, name, input, agent }: Call): ToolStep {
    const tool = typeof name === "string" && name ? name : "tool";
    const step = this.add<ToolStep>({
      type: "tool",
      name: tool,
      input: toolInput(tool, input),
      unfinished: true,
      agent,
    });
    this.callsWith(id).steps.push(step);
    return step;
  }

  /** Ids can be reused or empty, so a result goes to the oldest open call with its id. */
  result({ id, output, failed, name, agent }: CallResult): ToolStep {
    const calls = this.callsWith(id);
    const called = calls.steps[calls.answered++];
    const step = called ?? this.call({ id, name, input: "", agent });
    if (!called) this.resultsAlone.add(step);
    Object.assign(step, {
      output: stripEscapeCodes(output),
      failed: failed ?? false,
      unfinished: undefined,
    });
    this.touch(step);
    return step;
  }

  private callsWith(id: unknown): Calls {
    const key = asName(id ?? "");
    const calls = this.calls.get(key) ?? { steps: [], answered: 0 };
    this.calls.set(key, calls);
    return calls;
  }

  /** Null if the records held no conversation. */
  toRun(name: string): Run | null {
    const { trajectory, ownId, knownSource: known } = this;
    if (!trajectory.task && trajectory.steps.length === 0) return null;
    const asParsed =
      known?.to && known.digest ? [...Array<string>(known.to - 1).fill(""), known.digest] : null;
    const digests = asParsed ?? this.digests;
    const digest = digests.at(-1) ?? "";
    const id = known?.id ?? (ownId ? shortHash("run", ...ownId) : idOfContent(digest));
    const { lines } = this;
    const [after, last] = [digests.at(-2), lines[digests.length - 1]];
    const lastLine = after && last ? { after, length: last.length } : undefined;
    return {
      trajectory,
      source: { id, name, to: digests.length, digest, ...(lastLine && { lastLine }) },
      ...(lines.length > 0 && { lines: new RawLines(lines) }),
      hasOwnId: ownId !== undefined,
      digests,
      stepRecords: trajectory.steps.map(
        (step) => (asParsed ? undefined : this.completedAt.get(step)) ?? digests.length,
      ),
    };
  }
}

/** Tells whether a trajectory that `ace parse` printed has been edited. */
export function checkOf(trajectory: object): string {
  return shortHash(canonicalJson({ ...trajectory, source: undefined }));
}
