import { isAceError } from "../errors.js";
import { ask } from "../model/ask.js";
import type { Model } from "../model/model.js";
import { type Bullet, bareId, hasFlag } from "../playbook/bullet.js";
import type { BulletIndex } from "../playbook/bullet-index.js";
import { indentedText } from "../playbook/bullet-line.js";
import { isWithheld } from "../playbook/fingerprinted.js";
import { standingAlone } from "../playbook/forbidding.js";
import { clip } from "../text/plain.js";
import { redact } from "../text/redact.js";
import { wordingOf } from "../text/wording.js";
import { shareIn } from "../text/words.js";
import { type CheckOptions, LessonCheck } from "./check.js";
import type { Lesson, Refusal, RunToReflect } from "./lesson.js";
import { curatorPrompt } from "./prompts.js";
import { rejectionOf } from "./rejected.js";
import { CURATION, type CuratorOp } from "./replies.js";

/** Published results fall as a Curator is given more at once. */
export const TRAJECTORIES_PER_CURATION = 4;

/** What to do with a lesson. It is checked against the playbook again when it is committed. */
export type Intent =
  | { action: "add"; lesson: Lesson }
  | { action: "duplicate" | "deprecate"; lesson: Lesson; bullet: Bullet }
  | { action: "update"; lesson: Lesson; bullet: Bullet; text: string };

export interface Curation {
  intents: Intent[];
  refused: Refusal[];
}

export interface Taught {
  run: RunToReflect;
  lessons: Lesson[];
  misapplied?: string[];
}

interface CurateOptions extends CheckOptions {
  /** Null curates by rule. */
  model: Model | null;
  index: BulletIndex;
  rejections: BulletIndex;
  sections: readonly string[];
  warn(message: string): void;
}

export const NEAREST = 8;
const NEAREST_REJECTED = 3;
const BULLET_CHARS = 2000;
const MOST_DEPRECATIONS = 2;
const DETAIL_TO_KEEP = 0.6;

/** Gives a curation for each trajectory, from at most one model call. */
export async function curate(
  taught: readonly Taught[],
  options: CurateOptions,
): Promise<Curation[]> {
  const { model, index } = options;
  // A held lesson must not reach a live bullet by way of an update. A rejected one needs no model.
  const open = taught
    .flatMap(({ lessons }) => lessons)
    .filter((lesson) => !lesson.held && !rejectionOf(lesson.text, options));
  const rejected = new Map(
    open
      .flatMap(({ text }) => options.rejections.nearest(text, NEAREST_REJECTED))
      .filter((bullet) => !isWithheld(bullet))
      .map((bullet) => [bullet.id, bullet]),
  );
  const near = open
    .flatMap(({ text }) => index.nearest(text, NEAREST))
    .filter((bullet) => !hasFlag(bullet, "held"));
  const misapplied = taught.flatMap((each) => each.misapplied ?? []);
  const shown = new Map(
    [...near, ...misapplied.flatMap((id) => index.get(id) ?? [])].map((bullet) => [
      bullet.id,
      bullet,
    ]),
  );
  const ops =
    model && open.length > 0
      ? await askCurator(
          model,
          open,
          { live: [...shown.values()], rejected: [...rejected.values()], misapplied },
          options,
        )
      : [];
  return taught.map(({ run, lessons }) => {
    const curation: Curation = { intents: [], refused: [] };
    const check = new LessonCheck(run, options);
    for (const lesson of lessons) {
      const own = ops.filter((op) => open[op.lesson - 1] === lesson);
      decide(lesson, own, { curation, check, shown, rejected });
    }
    return curation;
  });
}

async function askCurator(
  model: Model,
  lessons: readonly Lesson[],
  { live, rejected, misapplied }: Record<"live" | "rejected", Bullet[]> & { misapplied: string[] },
  options: CurateOptions,
): Promise<CuratorOp[]> {
  const marksOf = (bullet: Bullet): string =>
    [
      `helpful=${bullet.helpful} harmful=${bullet.harmful}`,
      ...(hasFlag(bullet, "pinned") ? ["(pinned)"] : []),
      ...(misapplied.includes(bullet.id) ? ["(misapplied)"] : []),
      ":: ",
    ].join(" ");
  const list = (bullets: Bullet[], marks: (bullet: Bullet) => string = () => ""): string => {
    const lines = bullets.map(
      (bullet) =>
        `[${bullet.id}] ${marks(bullet)}${indentedText(clip(standingAlone(bullet).text, BULLET_CHARS))}`,
    );
    return redact(lines.join("\n"), options.redactPatterns) || "(none)";
  };
  const user = [
    `# Bullets\n${list(live, marksOf)}`,
    ...(rejected.length > 0 ? [`\n# Rejected\n${list(rejected)}`] : []),
    "\n# Lessons",
    ...lessons.map(
      ({ text, evidence }, at) => `${at + 1}. ${indentedText(text)}\n  Evidence: ${evidence}`,
    ),
  ].join("\n");
  try {
    return (await ask(model, CURATION, { system: curatorPrompt(options.sections), user })).ops;
  } catch (error) {
    // The lessons are paid for, so at a limit they are curated by rule.
    if (isAceError(error, "limit-reached")) return [];
    if (!isAceError(error, "unusable-reply")) throw error;
    options.warn(`${error.message} Its lessons are curated by rule.`);
    return [];
  }
}

interface DecisionParts {
  curation: Curation;
  check: LessonCheck;
  shown: ReadonlyMap<string, Bullet>;
  rejected: ReadonlyMap<string, Bullet>;
}

/** Follows the Curator's ops for one lesson. If none of them places it, it is added by rule. */
function decide(lesson: Lesson, ops: readonly CuratorOp[], context: DecisionParts): void {
  const { intents, refused } = context.curation;
  let placed = false;
  for (const op of ops) {
    const action = op.op.toLowerCase();
    if (placed && action !== "remove") continue;
    const repeats = action !== "add" && action !== "remove" && context.rejected.has(bareId(op.id));
    if (action === "skip" || repeats) {
      refused.push({
        text: lesson.text,
        reason: repeats ? `a person rejected it, as ${bareId(op.id)}` : "the Curator skipped it",
      });
      placed = true;
      continue;
    }
    const intent = intentOf(lesson, { ...op, op: action }, context);
    if (typeof intent === "string") {
      refused.push({
        text: clip(`the Curator's ${action} ${bareId(op.id)}`.trim(), 80),
        reason: intent,
      });
    } else {
      intents.push(intent);
      placed ||= intent.action !== "deprecate";
    }
  }
  if (!placed) intents.push({ action: "add", lesson });
}

/** A string is the reason why the op is refused. */
function intentOf(
  lesson: Lesson,
  op: CuratorOp,
  { curation, check, shown }: DecisionParts,
): Intent | string {
  const reworded = (): Lesson | Refusal =>
    check.one({ ...lesson, text: op.text || lesson.text, section: op.section || lesson.section });
  if (op.op === "add") {
    const added = op.text ? reworded() : { ...lesson, section: op.section || lesson.section };
    return "reason" in added
      ? added.reason
      : { action: "add", lesson: { ...added, evidence: lesson.evidence } };
  }
  if (!["duplicate", "update", "remove"].includes(op.op)) return "there is no such op";
  const bullet = shown.get(bareId(op.id));
  if (!bullet) return "the model was shown no bullet with that id";
  if (op.op === "duplicate") return { action: "duplicate", lesson, bullet };
  if (hasFlag(bullet, "pinned")) return "the bullet is pinned";
  if (op.op === "remove") {
    const spent =
      curation.intents.filter(({ action }) => action === "deprecate").length >= MOST_DEPRECATIONS;
    return spent
      ? `a delta retires at most ${MOST_DEPRECATIONS} bullets`
      : { action: "deprecate", lesson, bullet };
  }
  const updated = reworded();
  if ("reason" in updated) return updated.reason;
  if (updated.held) return updated.held;
  if (losesDetail(bullet.text, updated.text)) return "it would lose the bullet's detail";
  return { action: "update", lesson, bullet, text: updated.text };
}

function losesDetail(before: string, after: string): boolean {
  const [old, next] = [wordingOf(before), wordingOf(after)];
  const keepsNames = old.names.size === 0 || shareIn(old.names, next.names) >= 0.5;
  return !keepsNames || shareIn(old.terms, next.terms) < DETAIL_TO_KEEP;
}
