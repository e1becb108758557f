import { shortHash } from "../../text/hash.js";
import { folded } from "../../text/plain.js";
import { isUsersWords, type Trajectory } from "../../trajectory/trajectory.js";
import { type CheckOptions, LessonCheck, NOT_IN_LOG, refusalOf } from "../check.js";
import type { Lesson, Refusal } from "../lesson.js";
import { diagnose } from "../observe/failed-call.js";
import type { ObservedRun } from "../observe/observation.js";
import { inTimeOrder } from "../patterns/patterns.js";
import { PlantedOrders } from "../planted.js";
import type { CitingLesson } from "../replies.js";
import { joinedSite } from "../scopes/site.js";
import type { BatchRun } from "./batch-run.js";
import type { Digest } from "./digests.js";
import { type PatternDigest, seenAcross } from "./pattern-digests.js";

/** A lesson that has passed the checks, with the runs that it rests on. */
export interface CitedLesson {
  lesson: Lesson;
  /** The run that its evidence is from. */
  run: BatchRun;
  sources: ObservedRun["source"][];
  patterns: PatternDigest[];
}

interface Citation {
  lesson: Lesson;
  run: BatchRun;
  pattern?: PatternDigest;
}

const MOST_QUOTES = 20;

/** Decides which lessons one digest supports. Each quote is checked as if its run were read alone. */
export class CitationCheck {
  private readonly checks = new Map<BatchRun, LessonCheck>();
  private planted: PlantedOrders[] | undefined;
  private readonly keys = new Set<string>();

  constructor(
    private readonly digest: Digest,
    private readonly options: CheckOptions,
  ) {}

  one(raw: CitingLesson): CitedLesson | Refusal {
    const results = raw.quotes.slice(0, MOST_QUOTES).flatMap((each) => this.cite(raw, each) ?? []);
    // A quote that is made up loses only its run. One from a denial shows what the lesson is.
    const refusal = results.find((each): each is Refusal => "reason" in each);
    const citations = results.filter((each): each is Citation => "lesson" in each);
    const first = citations.find(({ pattern }) => pattern) ?? citations[0];
    if (refusal || !first) return refusal ?? refusalOf(raw, NOT_IN_LOG, this.options);
    const patterns = [...new Set(citations.flatMap(({ pattern }) => pattern ?? []))];
    const cited = citations.flatMap(({ run, pattern }) => pattern?.runs ?? run.observed);
    const runs = inTimeOrder(new Map(cited.map((run) => [run.source.id, run])).values());
    const held = citations.find(({ lesson }) => lesson.held)?.lesson.held ?? this.whyPlanted(first);
    const { signature } = first.pattern ?? first.lesson;
    const key = this.keyFor(first.pattern?.seen.key ?? signature, first.lesson.text);
    const seen = seenAcross(key, runs, first.run.observed, placeOf(first));
    const site = joinedSite(
      citations.flatMap(({ lesson, pattern }) => [lesson.site, ...(pattern ? [pattern.site] : [])]),
    );
    const { text, section, evidence } = first.lesson;
    return {
      lesson: {
        text,
        section,
        evidence,
        seen,
        ...(site && { site }),
        ...(signature && { signature }),
        ...(held && { held }),
      },
      run: first.run,
      sources: runs.map(({ source }) => source),
      patterns,
    };
  }

  /** Undefined if the quote is not where the label says. */
  private cite(
    { text, section }: CitingLesson,
    { from, quote }: CitingLesson["quotes"][number],
  ): Citation | Refusal | undefined {
    const [label = "", kind, number] = /\b([PR])(\d+)\b/.exec(from.toUpperCase()) ?? [];
    const pattern = kind === "P" ? this.digest.patterns[Number(number) - 1] : undefined;
    const runs =
      pattern?.examples ??
      this.digest.excerpts.flatMap(({ run }) => (run.label === label ? run : []));
    const evidence = quote.replace(/^\s*(?:OFTEN:|NEXT \S+:)/, "");
    for (const run of runs) {
      const check = this.checks.get(run) ?? new LessonCheck(run, this.options);
      this.checks.set(run, check);
      const lesson = check.one({ text, section, evidence });
      if (!("reason" in lesson)) return { lesson, run, pattern };
      if (lesson.reason !== NOT_IN_LOG) return lesson;
    }
    return undefined;
  }

  /** One check may teach two things, and only one bullet is let in under a key. */
  private keyFor(wanted: string | undefined, text: string): string {
    const key = wanted && !this.keys.has(wanted) ? wanted : `lesson: ${shortHash(text)}`;
    this.keys.add(key);
    return key;
  }

  /** An order in one run could be passed on with a harmless quote from another. */
  private whyPlanted({ lesson }: Citation): string | undefined {
    const { excerpts, patterns } = this.digest;
    const whole = new Set(excerpts.flatMap(({ run, isTrial }) => (isTrial ? run : [])));
    this.planted ??= [
      ...new Set([...excerpts.map(({ run }) => run), ...patterns.flatMap((each) => each.examples)]),
    ].map(
      (run) => new PlantedOrders(whole.has(run) ? run.trajectory : shownOf(run), run.isTrusted),
    );
    return this.planted.some((orders) => orders.repeatedBy(lesson.text, lesson.evidence))
      ? "it repeats an instruction from a tool's output or from pasted text"
      : undefined;
  }
}

/** What an excerpt may show of anybody's text: errors, and a stranger's turns. */
function shownOf({ trajectory, isTrusted }: BatchRun): Trajectory {
  const steps = trajectory.steps.filter((step) =>
    step.type === "tool" ? diagnose(step) : !isTrusted || !isUsersWords(step),
  );
  return { ...trajectory, steps, task: isTrusted ? undefined : trajectory.task };
}

/** The step that holds the quote, from 1. The task and the outcome are 0. */
function placeOf({ run, lesson }: Citation): number {
  const quote = folded(lesson.evidence).slice(0, 60);
  const at = run.job.run.trajectory.steps.findIndex((step) =>
    folded(step.type === "tool" ? step.input + step.output : step.text).includes(quote),
  );
  return at + 1;
}
