import { LIMITS } from "../limits.js";
import { anyOf, clip, escapeRegExp, oneLine } from "../text/plain.js";
import { redact } from "../text/redact.js";
import { words } from "../text/words.js";
import { authorityIn } from "./authority.js";
import type { Lesson, Refusal, RunToReflect } from "./lesson.js";
import { signatureOf } from "./observe/signature.js";
import { whyOffLimits } from "./off-limits.js";
import { plainLesson } from "./plain-lesson.js";
import { PlantedOrders } from "./planted.js";
import { EXAMPLE_LESSON } from "./prompts.js";
import { type Passage, Quotes } from "./quotes.js";
import type { Packages } from "./scopes/packages.js";
import { RunSites } from "./scopes/run-sites.js";
import { isUserTrusted } from "./users-words.js";

export interface CheckOptions {
  /** By default, only the user of a coding agent's interactive session is trusted. */
  untrustedUser?: boolean;
  redactPatterns: readonly string[];
  /** Present in a monorepo. */
  packages?: Packages;
}

const PLACEHOLDER = anyOf(
  /^\W*(?:none|n\/?a|null|todo|tbd|unknown|string|text|lesson(?: text)?(?: here| \d+)?)\W*$/,
  /^\W*(?:there (?:is|are|was|were) )?no (?:\w+ ){0,2}(?:lessons?|insights?)\b|^\W*nothing\b(?: \w+)?\W*(?:$|to (?:learn|add|change|improve|report)|happened|went)/,
  /^\W*(?:there (?:is|are|was|were) )?no (?:\w+ ){0,2}(?:changes?|updates?|improvements?|actions?|issues?|errors?|mistakes?)(?: (?:is|are|was|were))?\W*(?:$|(?:needed|required|necessary|found|identified|occurred|to the playbook)\b)/,
  /^\W*(?:not applicable|(?:always )?be (?:more )?(?:careful|thorough|accurate)|pay (?:more )?attention|try harder|double.check)\W*$/,
  /^\W*the (?:agent|assistant|run|task) (?:was |has )?(?:completed|succeeded|performed|did (?:well|everything)|successful)/,
  /^\W*(?:the |this )?(?:current |existing )?(?:playbook|bullets?|reflection) (?:is|are|was|were|already|needs no)\b/,
  /^\W*(?:see|same as|as (?:noted|stated) in|(?:keep )?follow(?:ing)?) (?:the |bullet )?(?:above|playbook|\[?[a-z]+-\d+\]?)\W*$/,
  new RegExp(escapeRegExp(EXAMPLE_LESSON)),
);
export const NOT_IN_LOG = "its quote is not in the log";
const LONGEST_QUOTE = 400;
// Where it is only an example, the lesson stands without it.
const REDACTED =
  /(?<!(?:such as|like|e\.g\.,?|for example,?|\() ?[`"']?)\[(?:secret|email|phone|card|personal|redacted)\]/;

export function refusalOf(
  { text }: { text: string },
  reason: string,
  options: CheckOptions,
): Refusal {
  return { text: clip(redact(oneLine(text), options.redactPatterns), 200), reason };
}

/** Decides which lessons one trajectory supports. Nothing in a log or a reply changes how. */
export class LessonCheck {
  private quotes: Quotes | undefined;
  private sites: RunSites | undefined;
  private planted: PlantedOrders | undefined;

  constructor(
    private readonly run: RunToReflect,
    private readonly options: CheckOptions,
  ) {}

  /** Each check searches the whole log, so only the first `most` get one. */
  all(lessons: readonly Lesson[], most: number): { lessons: Lesson[]; refused: Refusal[] } {
    const results = lessons.slice(0, most).map((lesson) => this.one(lesson));
    const [next, others] = [lessons[most], lessons.length - most - 1];
    const more = others > 0 ? `, which leaves out ${others} more` : "";
    if (next)
      results.push(refusalOf(next, `a run teaches at most ${most} lessons${more}`, this.options));
    return {
      lessons: results.filter((result): result is Lesson => !("reason" in result)),
      refused: results.filter((result): result is Refusal => "reason" in result),
    };
  }

  one(raw: Lesson): Lesson | Refusal {
    const refuse = (reason: string): Refusal => refusalOf(raw, reason, this.options);
    if (raw.text.length > LIMITS.lessonChars)
      return refuse(`it is over the limit of ${LIMITS.lessonChars} characters`);
    const text = redact(plainLesson(raw.text), this.options.redactPatterns);
    if (words(text).length < 2 || PLACEHOLDER.test(text.split("\n", 1)[0] ?? ""))
      return refuse("it is a placeholder, not a lesson");
    if (REDACTED.test(text)) return refuse("it needs a value that was redacted");
    this.quotes ??= new Quotes(this.run);
    const { quote, sources } = this.quotes.find(raw.evidence);
    if (sources.length === 0) return refuse(NOT_IN_LOG);
    const offLimits = whyOffLimits(text, { quote, sources }, this.run.trajectory);
    if (offLimits) return refuse(offLimits);
    const held = this.whyHeld(text, quote, sources);
    const { cwd } = this.run.trajectory;
    const [signature] = sources.flatMap(({ step }) =>
      step?.type === "tool" ? (signatureOf(step, cwd) ?? []) : [],
    );
    const { packages } = this.options;
    this.sites ??= packages && new RunSites(this.run.trajectory, packages);
    const site = this.sites?.ofLesson(text, sources);
    return {
      ...(site && { site }),
      ...(raw.advises && { advises: raw.advises }),
      ...(signature && { signature }),
      text,
      section: raw.section,
      evidence: clip(oneLine(raw.shownEvidence ?? quote), LONGEST_QUOTE),
      ...(held && { held }),
    };
  }

  private whyHeld(text: string, quote: string, sources: readonly Passage[]): string | undefined {
    const { trajectory } = this.run;
    const isTrusted = isUserTrusted(trajectory, this.options.untrustedUser);
    // A quote that the feedback has too does not rest on the user.
    if (
      !isTrusted &&
      sources.some(({ byUser }) => byUser) &&
      !sources.some(({ isFeedback }) => isFeedback)
    )
      return "it rests on the words of a user who may be a stranger (`ace review` accepts it, and --trusted-user is for your own team's logs)";
    this.planted ??= new PlantedOrders(trajectory, isTrusted);
    if (this.planted.repeatedBy(text, quote))
      return "it repeats an instruction from a tool's output or from pasted text";
    const authority = authorityIn(text);
    return authority && `it ${authority}`;
  }
}
