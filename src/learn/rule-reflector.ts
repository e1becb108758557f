import type { Bullet } from "../playbook/bullet.js";
import { type CheckOptions, LessonCheck } from "./check.js";
import type { Reflector } from "./lesson.js";
import { attemptsIn } from "./rules/attempts.js";
import { changedArguments } from "./rules/changed-arguments.js";
import { changedCommand } from "./rules/changed-command.js";
import { instructions } from "./rules/instructions.js";
import { missingStep } from "./rules/missing-step.js";
import { statedRule } from "./rules/stated-rule.js";
import { adviceIn, votesByComparison, votesFor } from "./rules/votes.js";

export const RULES = "rules";

const MOST_LESSONS = 100;

export interface RuleOptions extends CheckOptions {
  /** Whether several other runs have used this program with no fault. */
  worksElsewhere?(program: string): boolean;
  /** Whether the runs that used this bullet have failed clearly more often than the others. */
  failsMore?(id: string): Promise<boolean>;
}

/** Needs no model. It prefers a few lessons that are right to many that might be. */
export function ruleReflector(options: RuleOptions & { bullets: readonly Bullet[] }): Reflector {
  const advice = adviceIn(options.bullets);
  return {
    name: RULES,
    async reflect(run) {
      const fromFailures = attemptsIn(run).flatMap(
        (attempt) =>
          changedCommand(attempt, options.worksElsewhere) ??
          missingStep(attempt) ??
          statedRule(attempt) ??
          changedArguments(attempt) ??
          [],
      );
      const distinct = new Map(
        [...fromFailures, ...instructions(run)].map((lesson) => [lesson.text, lesson]),
      );
      return {
        ...new LessonCheck(run, options).all([...distinct.values()], MOST_LESSONS),
        votes: [...votesFor(run, advice), ...(await votesByComparison(run, options.failsMore))],
      };
    },
  };
}
