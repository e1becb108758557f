import { indexBy } from "../../lists.js";
import type { Support } from "../../playbook/delta.js";
import { counted } from "../../text/plain.js";
import { type ToolStep, worked } from "../../trajectory/trajectory.js";
import type { Lesson } from "../lesson.js";
import { bareCommandsOf, isReader, isShellWord, jobOf } from "../observe/commands.js";
import type { ObservedRun, SeenFailure } from "../observe/observation.js";
import { lessonsAcross } from "../patterns/lessons.js";
import {
  independent,
  inTimeOrder,
  type Pattern,
  patternsOf,
  runsOf,
  seenIn,
} from "../patterns/patterns.js";
import { joinedSite, type Site } from "../scopes/site.js";
import type { BatchRun } from "./batch-run.js";
import { commonFaults } from "./common-faults.js";
import { callLine, failureLines, indented } from "./excerpts.js";

/** A pattern, as the model reads it. The counts are the record's, and the examples are the batch's. */
export interface PatternDigest {
  text: string;
  /** The runs that `text` quotes. */
  examples: BatchRun[];
  /** Oldest first. */
  runs: ObservedRun[];
  seen: Support;
  signature?: string;
  /** A habit says no more for having been seen once again. */
  isHabit: boolean;
  /** What the rules make of a failure. */
  byRules?: Lesson;
  /** In a monorepo, where all its sightings lie. */
  site?: Site;
}

const MOST_EXAMPLES = 3;
const MOST_PROGRAMS = 40;
const RUNS_FOR_A_HABIT = 3;
/** Every project uses these, so they say nothing of this one. */
const EVERYDAY =
  /^(?:git|cp|mv|rm|rmdir|ln|chmod|kill|ps|lsof|curl|wget|open|timeout|mktemp|read|perl|(?:ba|z)?sh|python3?|node|<program>)(?: (?!-m)|$)/;

/** The patterns that the batch's new steps are a part of: failures first, and the commonest first. */
export function patternDigests(
  batch: readonly BatchRun[],
  recorded: readonly ObservedRun[],
): PatternDigest[] {
  const fresh = new Map(batch.map(({ observed }) => [observed.source.id, observed]));
  const all = recorded.map((run) => fresh.get(run.source.id) ?? run);
  const rules = lessonsAcross(inTimeOrder(fresh.values()));
  const newestFirst = batch.toSorted((a, b) =>
    (b.observed.time ?? "").localeCompare(a.observed.time ?? ""),
  );
  const commonestFirst = (digests: PatternDigest[]): PatternDigest[] =>
    digests.sort((a, b) => b.runs.length - a.runs.length);
  return [
    ...commonestFirst(failureDigests(newestFirst, all, rules)),
    ...commonestFirst(requestDigests(newestFirst, all)),
    ...commonestFirst(programDigests(newestFirst, all, rules)).slice(0, MOST_PROGRAMS),
  ];
}

function recurs({ sightings }: Pattern): boolean {
  return independent(runsOf(sightings)) > 1;
}

function inRuns(runs: readonly ObservedRun[], all: readonly ObservedRun[]): string {
  const last = runs.at(-1);
  const since = last?.time ? all.length - 1 - all.indexOf(last) : 0;
  const ago = since > 0 ? `, last ${counted(since, "run")} ago` : "";
  return `${runs.length} of ${all.length} runs${ago}`;
}

function failureDigests(
  batch: readonly BatchRun[],
  all: readonly ObservedRun[],
  rules: readonly Lesson[],
): PatternDigest[] {
  const failures = batch.flatMap((run) => run.failures.map((failure) => ({ run, failure })));
  const byKey = indexBy(failures, ({ failure }) => [failure.seen.key]);
  const digestOf = ({ key, sightings }: Pattern<SeenFailure>): PatternDigest[] => {
    const met = byKey.get(key) ?? [];
    const [first] = met;
    if (!first) return [];
    // Each example is of another run, and those with a known fix come first.
    const ranked = met.toSorted(
      (a, b) => Number(b.failure.seen.fixes.length > 0) - Number(a.failure.seen.fixes.length > 0),
    );
    const perRun = [...indexBy(ranked, ({ run }) => [run.label]).values()];
    const runs = runsOf(sightings);
    const shown = perRun
      .slice(0, runs.length > MOST_EXAMPLES ? MOST_EXAMPLES : 2)
      .flatMap((each) => each.slice(0, 1));
    const isCheck = first.failure.seen.cause === "faults";
    const faults = isCheck ? commonFaults(met) : [];
    const lines = [
      ...new Set(shown.map(({ run, failure }) => indented(failureLines(run, failure)))),
      ...faults.map(({ line }) => indented([`OFTEN: ${line}`])),
    ];
    const example = { run: first.run.observed, observation: first.failure.seen };
    return [
      {
        text: `${isCheck ? "a check found faults" : "a call failed"} in ${inRuns(runs, all)}\n${lines.join("\n")}`,
        examples: [...new Set([...shown, ...faults].map(({ run }) => run))],
        runs,
        seen: seenIn(key, sightings, example),
        signature: key,
        isHabit: false,
        byRules: rules.find(({ signature }) => signature === key),
        site: joinedSite(sightings.map(({ observation }) => observation.site)),
      },
    ];
  };
  return patternsOf(all, "failure").filter(recurs).flatMap(digestOf);
}

function requestDigests(batch: readonly BatchRun[], all: readonly ObservedRun[]): PatternDigest[] {
  return patternsOf(all, "request")
    .filter(recurs)
    .flatMap(({ key, sightings }) => {
      const said = batch.flatMap((run) =>
        run.observed.observations.flatMap((observation) =>
          observation.kind === "request" &&
          observation.key === key &&
          (run.firstNew === 0 || observation.step > run.firstNew)
            ? [{ run, observation }]
            : [],
        ),
      );
      const [first] = said;
      if (!first) return [];
      const runs = runsOf(sightings);
      const text = `asked for in ${inRuns(runs, all)}\n  USER: ${first.observation.text}`;
      const seen = seenIn(key, sightings, { ...first, run: first.run.observed });
      return [{ text, examples: [first.run], runs, seen, isHabit: true }];
    });
}

/** The checks and other programs that the project's runs use, each with its shortest real call. */
function programDigests(
  batch: readonly BatchRun[],
  all: readonly ObservedRun[],
  rules: readonly Lesson[],
): PatternDigest[] {
  const calls = new Map<string, { run: BatchRun; step: ToolStep; at: number }>();
  for (const run of batch)
    for (const [at, step] of run.trajectory.steps.entries()) {
      if (step.type !== "tool" || at < run.firstNew || !worked(step)) continue;
      if (run.failures.some((failure) => failure.step === step)) continue;
      // Asking for help shows nothing of how a program is used.
      if (/\s(?:--help|--version)\b/.test(step.input)) continue;
      const jobs = bareCommandsOf(step).filter((each) => !isReader(each) && !isShellWord(each));
      for (const job of jobs.map(jobOf))
        if (step.input.length < (calls.get(job)?.step.input.length ?? Number.POSITIVE_INFINITY))
          calls.set(job, { run, step, at });
    }
  return [...indexBy(all, (run) => run.worked)].flatMap(([job, users]) => {
    const call = calls.get(job);
    // A fork has its parent's calls too.
    const runs = [...new Map(users.map((run) => [run.source.family ?? run, run])).values()];
    if (!call || EVERYDAY.test(job) || independent(runs) < RUNS_FOR_A_HABIT) return [];
    // The rules' key for the same check, so that one rejection holds for both.
    const alike = rules.find(
      ({ signature, advises }) => !signature && `${advises} `.startsWith(`${job} `),
    );
    const key = alike?.seen?.key ?? `program: ${job}`;
    return [
      {
        text: `\`${job}\` ran in ${inRuns(runs, all)}\n  CALL ${callLine(call.step, 120, job)}`,
        examples: [call.run],
        runs,
        seen: seenAcross(key, runs, call.run.observed, call.at + 1),
        isHabit: true,
      },
    ];
  });
}

/** As `seenIn`, for what is no observation. `runs` are in time order. */
export function seenAcross(
  key: string,
  runs: readonly ObservedRun[],
  { source, taskId }: ObservedRun,
  step: number,
): Support {
  const times = runs.flatMap(({ time }) => time ?? []);
  const at = { name: source.name, source: source.id, taskId, step };
  return { key, runs: runs.length, first: times[0], last: times.at(-1), at };
}
