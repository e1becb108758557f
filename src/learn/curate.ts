import { orError } from "../errors.js";
import { append } from "../lists.js";
import type { Model } from "../model/model.js";
import { type Bullet, bareId, hasFlag } from "../playbook/bullet.js";
import { BulletIndex } from "../playbook/bullet-index.js";
import { clip } from "../text/plain.js";
import { wordingOf } from "../text/wording.js";
import { shareIn } from "../text/words.js";
import { alikePairs, groupAlike } from "./alike.js";
import {
  type AskCuratorOptions,
  askCurator,
  type NearBullets,
  nearBullets,
} from "./ask-curator.js";
import { LessonCheck } from "./check.js";
import type { Lesson, Refusal, RunToReflect } from "./lesson.js";
import { Quotes } from "./quotes.js";
import { rejectionOf } from "./rejected.js";
import type { CuratorOp } from "./replies.js";
import { joinedSite } from "./scopes/site.js";

export { NEAREST } from "./ask-curator.js";

/** Published results fall as a Curator is given more at once. Only alike lessons go beyond this. */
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

export interface CurateOptions extends AskCuratorOptions {
  /** Null curates by rule. */
  model: Model | null;
  /** Starts a call once there is room for it. By default, all start at once. */
  inTurn?<Result>(call: () => Promise<Result>): Promise<Result>;
}

/** A lesson that has come to the Curator, and what becomes of it. */
export interface CuratedLesson {
  lesson: Lesson;
  curation: Promise<Curation | Error>;
}

const CALL_SIZE = { mostAlike: 12, mostUnrelated: TRAJECTORIES_PER_CURATION };
const MOST_REMEMBERED = 1000;
const MOST_DEPRECATIONS = 2;
const DETAIL_TO_KEEP = 0.6;

/** Gives a curation for each of `taught`, and throws if any call fails. */
export async function curate(
  taught: readonly Taught[],
  options: CurateOptions,
): Promise<Curation[]> {
  return (await curateEach(taught, options, [])).map((curation) => {
    if (curation instanceof Error) throw curation;
    return curation;
  });
}

/**
 * Gives each of `taught` a curation, or the error of a call that had one of its lessons. `recent`
 * has the lessons of earlier turns, which may not be committed yet, and these are added to it.
 */
export async function curateEach(
  taught: readonly Taught[],
  options: CurateOptions,
  recent: CuratedLesson[],
): Promise<(Curation | Error)[]> {
  const { model } = options;
  // A rejected lesson needs no model.
  const open = taught.flatMap((from) =>
    from.lessons
      .filter((lesson) => model && !rejectionOf(lesson.text, options))
      .map((lesson) => ({ lesson, from })),
  );
  // A held lesson must not reach a live bullet, nor sway a call that can. It meets only its like.
  const decisions = [false, true].flatMap((isHeld) => {
    const isOfKind = ({ lesson }: { lesson: Lesson }): boolean => Boolean(lesson.held) === isHeld;
    const some = open.filter(isOfKind);
    const shown = isHeld && { index: new BulletIndex(), rejections: new BulletIndex() };
    return model && some.length > 0
      ? decideAll(model, some, recent.filter(isOfKind), { ...options, ...shown })
      : [];
  });
  append(recent, decisions);
  recent.splice(0, recent.length - MOST_REMEMBERED);
  const decided = new Map(decisions.map(({ lesson, curation }) => [lesson, curation]));
  return Promise.all(
    taught.map(async ({ lessons }) =>
      joined(await Promise.all(lessons.map(async (each) => decided.get(each) ?? byRule(each)))),
    ),
  );
}

function byRule(lesson: Lesson): Curation {
  return { intents: [{ action: "add", lesson }], refused: [] };
}

/**
 * Starts the calls side by side, with alike lessons in the same one. Where that cannot be, a call
 * is shown the earlier lesson, and can say that its own is the same.
 */
function decideAll(
  model: Model,
  open: readonly { lesson: Lesson; from: Taught }[],
  recent: readonly CuratedLesson[],
  options: CurateOptions,
): CuratedLesson[] {
  const { inTurn = (call) => call() } = options;
  const first = recent.length;
  const lessons = [...recent, ...open].map(({ lesson }) => lesson);
  const lessonAt = (at: number): Lesson => lessons[at] as Lesson;
  const taughtAt = (at: number): Taught => open[at - first]?.from as Taught;
  const curations = new Map(recent.map(({ curation }, at) => [at, curation]));
  const pairs = alikePairs(
    lessons.map(({ text }) => text),
    first,
  );
  const paired = new Set(pairs.flatMap(({ earlier, later }) => [earlier, later]));
  const needsCall = (at: number): boolean => {
    const { shown, rejected } = nearBullets([lessonAt(at)], taughtAt(at).misapplied ?? [], options);
    return paired.has(at) || shown.size + rejected.size > 0;
  };

  const places = open.map((_, at) => first + at);
  for (const group of groupAlike(places.filter(needsCall), pairs, CALL_SIZE)) {
    const outside = pairs.filter(
      (pair) => group.includes(pair.later) && !group.includes(pair.earlier),
    );
    const elsewhere = [...new Set(outside.map(({ earlier }) => earlier))].slice(
      0,
      CALL_SIZE.mostAlike,
    );
    const question = {
      lessons: group.map(lessonAt),
      elsewhere: elsewhere.map(lessonAt),
      misapplied: group.flatMap((at) => taughtAt(at).misapplied ?? []),
    };
    const asked = orError(() => inTurn(() => askCurator(model, question, options)));
    const decideOne = async (at: number): Promise<Curation | Error> => {
      const answer = await asked;
      if (answer instanceof Error) return answer;
      const opsFor = (place: number): CuratorOp[] =>
        answer.ops.filter((op) => group[op.lesson - 1] === place);
      const twinOf = (place: number): number | undefined =>
        [...group, ...elsewhere][lessonNamedBy(opsFor(place)) - 1];
      const twin = twinOf(at);
      const ops = twin === undefined ? opsFor(at) : [];
      // A later lesson is followed only if it follows none itself, so that none waits for itself.
      const isFollowed =
        twin !== undefined && (twin < at || (group.includes(twin) && twinOf(twin) === undefined));
      const twins = isFollowed ? await curations.get(twin) : undefined;
      if (twins && !(twins instanceof Error)) return following(twins, lessonAt(at));
      const reword = (change: Rewording) =>
        reworded(lessonAt(at), change, taughtAt(at).run, options);
      return decide(lessonAt(at), ops, { ...answer, reword });
    };
    for (const at of group) curations.set(at, decideOne(at));
  }
  return places.map((at) => ({
    lesson: lessonAt(at),
    curation: curations.get(at) ?? Promise.resolve(byRule(lessonAt(at))),
  }));
}

/** The number of the lesson that these ops call theirs a duplicate of, or NaN. */
function lessonNamedBy(ops: readonly CuratorOp[]): number {
  const id = ops.find(({ op }) => op.toLowerCase() === "duplicate")?.id ?? "";
  return Number(/^(?:lesson )?[(#[]?(\d+)[).\]]?$/i.exec(id.trim())?.[1]);
}

/** The same intents in the same words, so that whichever lesson is committed second is a vote. */
function following({ intents, refused }: Curation, lesson: Lesson): Curation {
  return {
    intents: intents.map(({ lesson: { text, section, held }, ...intent }) => ({
      ...intent,
      lesson: { ...lesson, text, section, ...(held && { held }) },
    })),
    refused: intents.length > 0 ? [] : refused.map(({ reason }) => ({ text: lesson.text, reason })),
  };
}

/** One run's curation, from those of its lessons. */
function joined(parts: readonly (Curation | Error)[]): Curation | Error {
  const whole: Curation = { intents: [], refused: [] };
  let deprecations = 0;
  for (const part of parts) {
    if (part instanceof Error) return part;
    append(whole.refused, part.refused);
    for (const intent of part.intents) {
      if (intent.action === "deprecate" && ++deprecations > MOST_DEPRECATIONS)
        whole.refused.push({
          text: `the Curator's remove ${intent.bullet.id}`,
          reason: `a delta retires at most ${MOST_DEPRECATIONS} bullets`,
        });
      else whole.intents.push(intent);
    }
  }
  return whole;
}

type Rewording = Pick<Lesson, "text" | "section">;

/** The Curator's words go through the checks that the lesson's own did. */
function reworded(
  lesson: Lesson,
  change: Rewording,
  run: RunToReflect,
  options: CurateOptions,
): Lesson | Refusal {
  const { evidence: text } = lesson;
  const { trajectory } = run;
  // The quote has been checked already. It may be from another run, or have lost its values.
  const steps =
    new Quotes(run).find(text).sources.length > 0
      ? trajectory.steps
      : [...trajectory.steps, { type: "message", role: "assistant", text } as const];
  const check = new LessonCheck({ ...run, trajectory: { ...trajectory, steps } }, options);
  const checked = check.one({ ...lesson, ...change });
  if ("reason" in checked) return checked;
  // The quote as it is stored may not be found in all the places where it was.
  const site = lesson.site && joinedSite([lesson.site, checked.site ?? lesson.site]);
  return { ...lesson, ...checked, evidence: lesson.evidence, site };
}

interface DecisionParts extends NearBullets {
  reword(change: Rewording): Lesson | Refusal;
}

/** Follows the Curator's ops for one lesson. If none of them places it, it is added by rule. */
function decide(lesson: Lesson, ops: readonly CuratorOp[], context: DecisionParts): Curation {
  const { intents, refused }: Curation = { intents: [], refused: [] };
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
  return { intents, refused };
}

/** A string is the reason why the op is refused. */
function intentOf(
  lesson: Lesson,
  op: CuratorOp,
  { reword, shown }: DecisionParts,
): Intent | string {
  const change = { text: op.text || lesson.text, section: op.section || lesson.section };
  if (op.op === "add") {
    const added = op.text ? reword(change) : { ...lesson, ...change };
    return "reason" in added ? added.reason : { action: "add", lesson: added };
  }
  if (!["duplicate", "update", "remove"].includes(op.op)) return "there is no such op";
  const bullet = shown.get(bareId(op.id));
  if (!bullet) return "the model was shown no bullet with that id";
  if (op.op === "duplicate") return { action: "duplicate", lesson, bullet };
  if (hasFlag(bullet, "pinned")) return "the bullet is pinned";
  if (op.op === "remove") return { action: "deprecate", lesson, bullet };
  const updated = reword(change);
  if ("reason" in updated) return updated.reason;
  if (updated.held) return updated.held;
  if (losesDetail(bullet.text, updated.text)) return "it would lose the bullet's detail";
  return { action: "update", lesson, bullet, text: updated.text };
}

export function losesDetail(before: string, after: string): boolean {
  const [old, next] = [wordingOf(before), wordingOf(after)];
  const keepsNames = old.names.size === 0 || shareIn(old.names, next.names) >= 0.5;
  return !keepsNames || shareIn(old.terms, next.terms) < DETAIL_TO_KEEP;
}
