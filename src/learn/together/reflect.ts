import { isAceError } from "../../errors.js";
import { ask } from "../../model/ask.js";
import type { Model } from "../../model/model.js";
import type { Bullet } from "../../playbook/bullet.js";
import { BulletIndex } from "../../playbook/bullet-index.js";
import { standingAlone } from "../../playbook/forbidding.js";
import { renderBullet } from "../../render/render.js";
import { clip } from "../../text/plain.js";
import { redact } from "../../text/redact.js";
import { refusalOf } from "../check.js";
import type { Refusal } from "../lesson.js";
import type { ModelReflectorOptions } from "../model-reflector.js";
import { AFTER_THE_DIGEST, LESSONS_REMINDER, togetherPrompt } from "../prompts.js";
import { LESSONS } from "../replies.js";
import { CitationCheck, type CitedLesson } from "./cited.js";
import type { Digest } from "./digests.js";

type DigestOptions = Omit<ModelReflectorOptions, "rounds" | "trajectoryChars">;

/** What a call is taken to give, before it is made. The Curator places as many in one call. */
export const LESSONS_EXPECTED = 3;
const MOST_LESSONS = 12;
const BULLETS_CHARS = 4500;
const BULLET_CHARS = 300;
const NEAREST_TO_EACH = 3;

/** The Reflector for runs that are read together. */
export class DigestReflector {
  private readonly index: BulletIndex;

  constructor(
    private readonly model: Model,
    private readonly options: DigestOptions,
  ) {
    this.index = new BulletIndex(options.bullets);
  }

  /** What stays the same from call to call comes first, for the provider's cache. */
  promptFor(digest: Digest): { system: string; user: string } {
    const section = (title: string, parts: readonly string[]): string[] =>
      parts.length > 0 ? [`# ${title}\n${parts.join("\n")}`] : [];
    const patterns = digest.patterns.map(({ text }, at) => `## P${at + 1}: ${text}`);
    const runs = digest.excerpts.map(({ text }) => text);
    const bullets = this.bulletsNear([...patterns, ...runs]);
    const user = [
      ...section("Given to the agent in the runs below", digest.shared),
      ...section("Bullets", bullets.length > 0 ? bullets : ["(none)"]),
      ...section("Patterns", patterns),
      ...section("Runs", runs),
      AFTER_THE_DIGEST,
    ].join("\n\n");
    return { system: togetherPrompt(this.options.sections), user };
  }

  async reflect(digest: Digest): Promise<{ lessons: CitedLesson[]; refused: Refusal[] }> {
    const prompt = this.promptFor(digest);
    const reply = await ask(this.model, LESSONS, prompt).catch((error) => {
      if (!isAceError(error, "unusable-reply")) throw error;
      return ask(this.model, LESSONS, { ...prompt, user: `${prompt.user}\n\n${LESSONS_REMINDER}` });
    });
    const check = new CitationCheck(digest, this.options);
    const results = reply.lessons.slice(0, MOST_LESSONS).map((lesson) => check.one(lesson));
    const over = reply.lessons[MOST_LESSONS];
    if (over)
      results.push(refusalOf(over, `a call teaches at most ${MOST_LESSONS} lessons`, this.options));
    const lessons = results.filter((each): each is CitedLesson => "lesson" in each);
    return {
      lessons: [...lessons, ...leftToRules(digest, lessons)],
      refused: results.filter((each): each is Refusal => "reason" in each),
    };
  }

  /** The nearest to each part of the digest, then the second nearest to each, while there is room. */
  private bulletsNear(parts: readonly string[]): string[] {
    const { bullets, context, redactPatterns } = this.options;
    const lineOf = (bullet: Bullet): string => renderBullet(standingAlone(bullet));
    if (context === "full") return bullets.map((bullet) => redact(lineOf(bullet), redactPatterns));
    const near = parts
      .flatMap((part) => [
        ...this.index.nearest(part, Math.min(context, NEAREST_TO_EACH)).entries(),
      ])
      .sort(([a], [b]) => a - b);
    let room = BULLETS_CHARS;
    return [...new Set(near.map(([, bullet]) => bullet))]
      .map((bullet) => clip(redact(lineOf(bullet), redactPatterns), BULLET_CHARS))
      .filter(({ length }) => {
        room -= length + 1;
        return room >= 0;
      });
  }
}

/**
 * A failure that the rules can explain is proved by its runs, so naming a model must not lose it.
 * Whether a habit is worth a line is a matter of judgement, and that is left to the model.
 */
function leftToRules({ patterns }: Digest, lessons: readonly CitedLesson[]): CitedLesson[] {
  const keys = new Set(lessons.map(({ lesson }) => lesson.seen?.key));
  const cited = new Set(lessons.flatMap((each) => each.patterns));
  return patterns.flatMap((pattern) => {
    const { byRules, seen, site, runs, examples } = pattern;
    const [run] = examples;
    if (!byRules || !run || cited.has(pattern) || keys.has(seen.key)) return [];
    const sources = runs.map(({ source }) => source);
    return [{ lesson: { ...byRules, seen, site }, run, sources, patterns: [pattern] }];
  });
}
