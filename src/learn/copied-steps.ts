import type { Source } from "../playbook/delta.js";
import { isUsersWords, type Run } from "../trajectory/trajectory.js";
import type { Job } from "./job.js";
import { isSameReading, type Reading } from "./ledger.js";
import { isUserTrusted } from "./users-words.js";

/** Where the task stands among the places of a run's steps. */
export const TASK = -1;

/** The marks of the steps that one reading of a run was the first to learn from. */
export interface TaughtSteps extends Reading {
  source: Pick<Source, "id" | "digest">;
  marks: string[];
}

// A sub-agent's copy has the user's words as its parent's. They can still teach as the user's own.
const AS_USERS = "!";
const MOST_MARKS = 200_000;

/** Finds the steps that a forked or resumed session shares with a run that has taught already. */
export class CopiedSteps {
  private recent = new Map<string, TaughtSteps[]>();
  /** When `recent` is full, it takes this one's place. That bounds the memory. */
  private older = new Map<string, TaughtSteps[]>();

  constructor(entries: Iterable<TaughtSteps>) {
    for (const entry of entries) this.add(entry);
  }

  add({ marks, ...rest }: TaughtSteps): void {
    if (this.recent.size > MOST_MARKS) [this.older, this.recent] = [this.recent, new Map()];
    const only = [{ ...rest, marks: [] }];
    for (const mark of [...marks, `log ${rest.source.digest}`])
      for (const key of new Set([mark, mark.replace(AS_USERS, "")]))
        this.recent.set(key, this.recent.get(key)?.concat(only) ?? only);
  }

  /** Whether the steps that this reading of a log taught are here, to be compared with. */
  covers({ digest }: Pick<Source, "digest">, reading: Reading): boolean {
    return this.entriesUnder(`log ${digest}`).some((entry) => isSameReading(entry, reading));
  }

  /** The places of the steps that another run has taught in this way. */
  in(run: Run, reading: Reading): Set<number> {
    const counts = (entry: TaughtSteps): boolean =>
      entry.source.id !== run.source.id && isSameReading(entry, reading);
    const isCopied = (mark: string): boolean => this.entriesUnder(mark).some(counts);
    return new Set(marksIn(run).flatMap(([at, mark]) => (isCopied(mark) ? [at] : [])));
  }

  private entriesUnder(key: string): TaughtSteps[] {
    return [...(this.recent.get(key) ?? []), ...(this.older.get(key) ?? [])];
  }
}

export function taughtBy(
  { run, feedback, learnedTo = 0, copied }: Job,
  reflector: string,
): TaughtSteps {
  const isNew = (at: number): boolean =>
    !copied?.has(at) && (at === TASK ? learnedTo === 0 : (run.stepRecords[at] ?? 0) > learnedTo);
  const marks = marksIn(run).flatMap(([at, mark]) => (isNew(at) ? [mark] : []));
  const { id, digest } = run.source;
  return { source: { id, digest }, reflector, feedback, marks };
}

function marksIn({ marks, trajectory }: Run): [at: number, mark: string][] {
  if (!marks) return [];
  const isTrusted = isUserTrusted(trajectory) && !trajectory.agent;
  return [marks.task, ...marks.steps].flatMap((mark, place): [number, string][] => {
    const at = TASK + place;
    const step = trajectory.steps[at];
    const isUsers = isTrusted && (!step || isUsersWords(step));
    return mark ? [[at, isUsers ? `${mark}${AS_USERS}` : mark]] : [];
  });
}
