import type { Proposal } from "./job.js";
import type { Lesson } from "./lesson.js";
import { RULES } from "./rule-reflector.js";

/**
 * The failures in a run's new steps, as lessons with no text. The rules take each for a repeat of
 * the bullet that the same failure gave. A check that finds faults is no such repeat.
 */
export function failuresMet({ job, reflector }: Proposal): Lesson[] {
  const { run, failures = [], learnedTo = 0, copied } = job;
  const isNew = (at: number): boolean => (run.stepRecords[at] ?? 0) > learnedTo && !copied?.has(at);
  return failures
    .filter(({ cause, step }) => reflector === RULES && cause !== "faults" && isNew(step - 1))
    .map(({ key, error, site }) => ({
      text: "",
      section: "",
      evidence: error,
      signature: key,
      site,
    }));
}
