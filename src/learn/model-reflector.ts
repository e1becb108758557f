import { isAceError } from "../errors.js";
import { ask } from "../model/ask.js";
import type { Model } from "../model/model.js";
import { type Bullet, bareId } from "../playbook/bullet.js";
import { BulletIndex } from "../playbook/bullet-index.js";
import { standingAlone } from "../playbook/forbidding.js";
import { renderBullet } from "../render/render.js";
import { clip, oneLine } from "../text/plain.js";
import { redact } from "../text/redact.js";
import { isUsersWords } from "../trajectory/trajectory.js";
import { type CheckOptions, LessonCheck } from "./check.js";
import { compact } from "./compact.js";
import { errorLine } from "./failures.js";
import type { Lesson, Reflection, Reflector, Refusal, RunToReflect, Vote } from "./lesson.js";
import { PlantedOrders } from "./planted.js";
import {
  afterTheLog,
  BESIDE_THE_LOG,
  JSON_REMINDER,
  NEXT_ROUND,
  reflectorPrompt,
} from "./prompts.js";
import { REFLECTION } from "./replies.js";
import { isUserTrusted } from "./users-words.js";

export interface ModelReflectorOptions extends CheckOptions {
  /** The bullets that an agent would have been given. */
  bullets: readonly Bullet[];
  sections: readonly string[];
  rounds: number;
  trajectoryChars: number;
  /** How many relevant bullets to show beside the used ones. */
  context: number | "full";
}

const MOST_LESSONS = 10;
const MOST_USED = 24;
const BULLETS_CHARS = 8000;
const BESIDE_CHARS = 2500;

export function modelReflector(model: Model, options: ModelReflectorOptions): Reflector {
  const system = reflectorPrompt(options.sections);
  let index: BulletIndex | undefined;

  function bulletsFor(run: RunToReflect): readonly Bullet[] {
    if (options.context === "full") return [...new Set([...options.bullets, ...run.used])];
    index ??= new BulletIndex(options.bullets);
    return [
      ...new Set([
        ...run.used.slice(0, MOST_USED),
        ...index.nearest(queryOf(run), options.context),
      ]),
    ];
  }

  async function askOnce(user: string): Promise<ReturnType<typeof REFLECTION.accepted.parse>> {
    try {
      return await ask(model, REFLECTION, { system, user });
    } catch (error) {
      if (!isAceError(error, "unusable-reply")) throw error;
      return ask(model, REFLECTION, { system, user: `${user}\n\n${JSON_REMINDER}` });
    }
  }

  return {
    name: model.name,
    async reflect(run) {
      const shown = bulletsFor(run);
      const check = new LessonCheck(run, options);
      const prompt = [
        describeBullets(shown, run, options),
        `# Log\n${compact(run, options.trajectoryChars)}`,
        ...describeBeside(run, options),
      ].join("\n\n");
      const round = async (user: string): Promise<Reflection> => {
        const reply = await askOnce(user);
        const { lessons, refused } = check.all(reply.lessons, MOST_LESSONS);
        const votes = checkVotes(reply.votes ?? [], shown);
        const diagnosis = clip(redact(oneLine(reply.diagnosis), options.redactPatterns), 1000);
        return {
          diagnosis,
          lessons: lessons.map((lesson) => heldIfPlanted(lesson, run, options)),
          votes: votes.votes,
          misapplied: votes.misapplied,
          refused: [...refused, ...votes.refused],
        };
      };
      let reflection = await round(`${prompt}\n\n${afterTheLog(shown.length > 0)}`);
      for (let done = 1; done < options.rounds; done++) {
        try {
          reflection = await round(
            `${prompt}\n\n# Your reflection so far\n${JSON.stringify(reflection)}\n\n${NEXT_ROUND}`,
          );
        } catch (error) {
          // The rounds that were paid for are kept.
          if (isAceError(error, "limit-reached")) break;
          throw error;
        }
      }
      return reflection;
    },
  };
}

function describeBeside({ beside }: RunToReflect, options: ModelReflectorOptions): string[] {
  if (!beside) return [];
  const budget = Math.min(BESIDE_CHARS, options.trajectoryChars);
  return [`${BESIDE_THE_LOG}\n${compact({ trajectory: beside, firstNew: 0, used: [] }, budget)}`];
}

/** The checks read only the log, and the task beside it may hold pasted text too. */
function heldIfPlanted(lesson: Lesson, { beside }: RunToReflect, options: CheckOptions): Lesson {
  const orders = beside && new PlantedOrders(beside, isUserTrusted(beside, options.untrustedUser));
  return !lesson.held && orders?.repeatedBy(lesson.text, lesson.evidence)
    ? { ...lesson, held: "it repeats an instruction from text pasted into another task" }
    : lesson;
}

/** What the run was about, without the bulk of tool output, which would match everything. */
function queryOf({ trajectory, firstNew }: RunToReflect): string {
  const parts = trajectory.steps.slice(firstNew).map((step) => {
    if (step.type === "message") return isUsersWords(step) ? step.text.slice(0, 500) : "";
    return `${step.name} ${step.input.slice(0, 120)} ${step.failed ? (errorLine(step.output) ?? "") : ""}`;
  });
  return [trajectory.task?.slice(0, 2000), trajectory.outcome?.feedback, ...parts].join("\n");
}

function describeBullets(
  shown: readonly Bullet[],
  { used }: RunToReflect,
  { context, redactPatterns }: ModelReflectorOptions,
): string {
  const limit =
    context === "full" ? Number.POSITIVE_INFINITY : Math.max(250, BULLETS_CHARS / shown.length);
  const lines = shown.map((bullet) =>
    redact(clip(renderBullet(standingAlone(bullet)), Math.floor(limit)), redactPatterns),
  );
  const cited = used.filter((bullet) => shown.includes(bullet)).map(({ id }) => id);
  const relied = cited.length > 0 ? [`The agent relied on: ${cited.join(", ")}`] : [];
  return ["# Bullets", ...(lines.length > 0 ? lines : ["(none)"]), ...relied].join("\n");
}

function checkVotes(
  cast: readonly { id: string; vote: string }[],
  shown: readonly Bullet[],
): { votes: Vote[]; misapplied: string[]; refused: Refusal[] } {
  const ids = new Set(shown.map(({ id }) => id));
  const votes: Vote[] = [];
  const misapplied: string[] = [];
  const refused: Refusal[] = [];
  for (const each of cast) {
    const [id, vote] = [bareId(each.id), each.vote.toLowerCase()];
    const text = `a vote on ${clip(oneLine(id), 40)}`;
    if (!ids.has(id)) refused.push({ text, reason: "the model was shown no bullet with that id" });
    else if (vote === "helpful" || vote === "harmful") votes.push({ id, vote, basis: "model" });
    else if (vote === "misapplied") misapplied.push(id);
    else if (vote !== "neutral")
      refused.push({ text, reason: "it is neither helpful nor harmful" });
  }
  return { votes, misapplied, refused };
}
