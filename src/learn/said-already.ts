import { escapeRegExp } from "../text/plain.js";
import { isSameFix } from "../text/same-fix.js";
import { covers } from "../text/similarity.js";
import { wordingOf } from "../text/wording.js";
import type { Lesson } from "./lesson.js";

type Gist = Pick<Lesson, "advises" | "subject">;

const RULES_OUT = /\b(?:not|never|avoid|don'?t|instead of|rather than|no)\b[^.:;,]*$/i;
const FINDS_FAULT = /^[^.;]{0,60}\b(?:fails?|breaks?|is broken|is a directory|does(?:n't| not))\b/i;

/** Whether a line advises the command that a lesson does, or warns of the call that it warns of. */
export function saysGist(line: string, { advises, subject }: Gist): boolean {
  const isWarning = ([before, after]: [string, string]): boolean =>
    RULES_OUT.test(before) || FINDS_FAULT.test(after);
  const asFailing = mentions(line, subject);
  // A line that advises the failing call is what the lesson puts right.
  if (asFailing.length > 0 && asFailing.every(isWarning)) return true;
  const isInside = subject && advises && mentions(subject, advises).length > 0;
  if (isInside && asFailing.length > 0) return false;
  return mentions(line, advises).some(([before]) => !RULES_OUT.test(before));
}

/** Whether a bullet's text gives this lesson's advice, and not another fix for the same failure. */
export function givesSameAdvice(text: string, lesson: Lesson): boolean {
  const { advises, subject } = lesson;
  return (
    covers(wordingOf(text), wordingOf(lesson.text)) ||
    isSameFix(text, lesson.text) ||
    saysGist(text, advises ? { advises } : { subject })
  );
}

/** What stands before and after each mention. `npm test` and `npm run test` are one command. */
function mentions(line: string, command = ""): [before: string, after: string][] {
  const words = command.split(" ").filter((word) => word !== "run" && !/^<\w+>$|^$/.test(word));
  if (words.length === 0 || !line.toLowerCase().includes(words[0]?.toLowerCase() ?? "")) return [];
  const pattern = words.map(escapeRegExp).join(" (?:run )?");
  return [...line.matchAll(new RegExp(`(?<![\\w/-])${pattern}(?![\\w/-]|:\\w)`, "gi"))].map(
    ({ 0: found, index }) => [line.slice(0, index), line.slice(index + found.length)],
  );
}

/** Knows what the repository's instruction files tell an agent. They are read at the first need. */
export class Instructions {
  private lines: { file: string; line: string }[] | undefined;

  constructor(private readonly read: () => ReadonlyMap<string, string>) {}

  /** The file that says what this lesson does, if one does. */
  fileSaying(lesson: Lesson): string | undefined {
    this.lines ??= [...this.read()].flatMap(([file, text]) =>
      text
        .split(/\r?\n/)
        .filter((line) => line.trim() !== "")
        .map((line) => ({ file, line: line.slice(0, 2000) })),
    );
    const wording = wordingOf(lesson.text);
    return this.lines.find(({ line }) => saysGist(line, lesson) || covers(wordingOf(line), wording))
      ?.file;
  }
}
