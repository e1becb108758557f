import { type Bullet, ID_PATTERN } from "../playbook/bullet.js";
import { indentOf } from "../playbook/bullet-line.js";
import { withoutRendered } from "../text/rendered.js";
import { mapText, type Run, type Trajectory } from "../trajectory/trajectory.js";
import { TASK } from "./copied-steps.js";
import type { RunToReflect } from "./lesson.js";

const CITED = new RegExp(String.raw`(?<![\p{L}\p{N}_-])${ID_PATTERN}`, "gu");
// As rendered or as stored, perhaps behind a line number, a diff's sign or grep's file name.
const BULLET_LINE = new RegExp(
  String.raw`^(?:[\s\d→|>*+-]{0,20}|\S{1,200}:)\[(${ID_PATTERN})\] (helpful=)?`,
  "u",
);

/**
 * `learnedTo` is how many of the run's raw records have taught already. `copied` has the places of
 * the steps that another run has taught.
 */
export function runToReflect(
  run: Run,
  learnedTo: number,
  bullets: ReadonlyMap<string, Bullet>,
  copied: ReadonlySet<number> = new Set(),
): RunToReflect {
  const firstNew = firstNewStep(run, learnedTo, copied);
  // A copy may be of a part from the middle, as after a compaction. That part is left out.
  const steps = run.trajectory.steps.filter((_, at) => at < firstNew || !copied.has(at));
  const trajectory = { ...run.trajectory, steps };
  const used = citedIds(trajectory, firstNew).flatMap((id) => bullets.get(id) ?? []);
  return {
    trajectory: mapText(trajectory, (text) => withoutPlaybook(withoutRendered(text), bullets)),
    firstNew,
    followsCopy: firstNew > 0 && copied.has(firstNew - 1),
    used,
    had: [...used.map(({ id }) => id), ...(trajectory.shown ?? [])],
  };
}

function firstNewStep(
  { stepRecords, trajectory }: Run,
  learnedTo: number,
  copied: ReadonlySet<number>,
): number {
  if (learnedTo === 0 && trajectory.task && !copied.has(TASK)) return 0;
  const first = stepRecords.findIndex((records, at) => records > learnedTo && !copied.has(at));
  // With no new step, it is the outcome that is new, and that is about the whole run.
  return Math.max(0, first);
}

/** The ids that the agent says it relied on, from this step on. Some may name no bullet. */
export function citedIds({ used = [], steps }: Trajectory, firstNew = 0): string[] {
  const cited = steps
    .slice(firstNew)
    .flatMap((step) =>
      step.type === "message" && step.role === "assistant" && /-\d/.test(step.text)
        ? (step.text.match(CITED) ?? [])
        : [],
    );
  return [...new Set([...used, ...cited])];
}

/** The playbook turns up in logs, in prompts and in files that were read. It is no evidence. */
function withoutPlaybook(text: string, bullets: ReadonlyMap<string, Bullet>): string {
  if (!/-\d+\] /.test(text)) return text;
  let bulletIndent = Number.POSITIVE_INFINITY;
  const kept = text.split("\n").filter((line) => {
    const [opening, id = "", counters] = BULLET_LINE.exec(line) ?? [];
    const known = bullets.get(id)?.text.split("\n", 1)[0]?.slice(0, 30);
    if (opening && (counters || (known && line.includes(known)))) {
      bulletIndent = indentOf(line);
      return false;
    }
    if (line.trim() === "") return true;
    if (indentOf(line) > bulletIndent) return false;
    bulletIndent = Number.POSITIVE_INFINITY;
    return true;
  });
  return kept.join("\n");
}
