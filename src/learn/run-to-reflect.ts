import { type Bullet, ID_PATTERN } from "../playbook/bullet.js";
import { indentOf } from "../playbook/bullet-line.js";
import { withoutRendered } from "../text/rendered.js";
import { mapText, type Run, type Trajectory } from "../trajectory/trajectory.js";
import type { RunToReflect } from "./lesson.js";

const CITED = new RegExp(String.raw`(?<![\p{L}\p{N}_-])${ID_PATTERN}`, "gu");
// As rendered or as stored, perhaps behind a line number, a diff's sign or grep's file name.
const BULLET_LINE = new RegExp(
  String.raw`^(?:[\s\d→|>*+-]{0,20}|\S{1,200}:)\[(${ID_PATTERN})\] (helpful=)?`,
  "u",
);

/** `learnedTo` is how many of the run's raw records have taught already. */
export function runToReflect(
  run: Run,
  learnedTo: number,
  bullets: ReadonlyMap<string, Bullet>,
): RunToReflect {
  const { trajectory, stepRecords } = run;
  const firstNew = Math.max(
    0,
    stepRecords.findIndex((records) => records > learnedTo),
  );
  const used = citedIds(trajectory, firstNew).flatMap((id) => bullets.get(id) ?? []);
  return {
    trajectory: mapText(trajectory, (text) => withoutPlaybook(withoutRendered(text), bullets)),
    firstNew,
    used,
    had: [...used.map(({ id }) => id), ...(trajectory.shown ?? [])],
  };
}

/** The ids that the agent says it relied on, from this step on. Some may name no bullet. */
export function citedIds({ used = [], steps }: Trajectory, firstNew = 0): string[] {
  const cited = steps
    .slice(firstNew)
    .flatMap((step) =>
      step.type === "message" && step.role === "assistant" ? (step.text.match(CITED) ?? []) : [],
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
