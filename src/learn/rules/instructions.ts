import { anyOf, sentences } from "../../text/plain.js";
import { terms } from "../../text/words.js";
import { isUsersWords, type Step, worked } from "../../trajectory/trajectory.js";
import type { Lesson, RunToReflect } from "../lesson.js";
import { splitTurn } from "../users-words.js";
import { ONLY_ONCE } from "./attempts.js";
import { commandsOf, isFlag, programOf } from "./shell.js";
import { asSentence } from "./wording.js";

const LEAD_IN =
  /^(?:(?:no|nope|wait|stop|wrong|ok|okay|and|but|also|oh|actually|again|please|btw|note|important|thanks|I told you to|make sure (?:you|to)(?= always| never))\b[\s,.:!—–-]*)+/i;

const FROM_NOW_ON =
  /^(?:from now on|going forward|in (?:the )?future|next time|as a rule|(?:[\w ]{1,30} )?for (?:all )?future [\w ]{1,20}(?=[,:])|remember(?: that(?! (?:for|next|in)\b)|:))[,:]? /i;
const IN_THIS_PROJECT =
  /\b(?:in|for) (?:this|our) (?:repo|repository|project|codebase|team|monorepo)\b/i;
// "Never seen that" and "always fails" report something. An order has a bare verb.
const REPORTING = String.raw`(?:mind|\w+(?<!s)s|\w+(?<!e)ed|\w{3,}(?<!br|str)ing|seen|saw|got|ran|had|was|were|been|heard|thought|did|knew|said|told|made|took|sent|found|the|a)\b`;
const STANDING = new RegExp(
  String.raw`^(?:(?:you|we) (?:should |must )?)?(?:always|never|don'?t ever|remember to|don'?t forget to)\s(?!${REPORTING})`,
  "i",
);
const CORRECTION = anyOf(
  /^(?:we )?(?:use|run|prefer|call|write) .{1,80}(?:\binstead of|, not| not(?! (?:found|work|exist|install|defined|support))|, never|\brather than) \S|^prefer .{1,80} over \S/,
  /^(?:don'?t|do not|stop) (?:use|using|run|running|call|calling) .{1,80}[,;.:—] ?(?:use|run|call) \S/,
);
const COMMON_TOOL =
  /^(?:p?npm|yarn|bun|pip3?|uv|poetry|python3|pytest|jest|vitest|git|rg|grep|docker|cargo|tabs)$/i;
const VERBS =
  "use|run|call|pass|put|keep|write|add|set|check|read|ask|confirm|verify|round|convert|return|give|include|prefer|avoid|quote|sort|format|answer|report|state|make sure|don'?t|do not|always|never";
const IMPERATIVE = new RegExp(
  String.raw`(?:^|[,:;] )(?:please |we |you (?:should|must) )?(?:${VERBS})\s`,
  "i",
);
// Feedback that only says how this one run came out.
const VERDICT = anyOf(
  /\b(?:answer|result|output|value|total|amount) (?:should|must) (?:be|have been) (?:\S+$|\S*\d)|\bexpected\b.{0,300}\bgot\b|assert/,
  /\b(?:this|that|it) should\b|\b(?:customer|user|client|they|he|she) (?:wants|needs|expects)\b/,
);
const REQUIREMENT = /\b(?:must|should|has to|have to|needs? to|requires?|expects?|wants)\b/i;
// These point at something in this conversation, or at the speaker's own affairs.
const OF_THE_MOMENT = anyOf(
  /\b(?:my|mine|I|I'[a-z]+|this (?:one|time|file|line|function|test|case)|that one|these|those|for now|right now|today|yet)\b/,
  /\b(?:do|use|run|touch|change|try) (?:that|this|it)\b|\b(?:above|below|for this|again|here|there)\W*$/,
  /\b\d+\.\d+\.\d+\b|[a-z]-\d{3}|\b(?!\d{1,2}000\b)\d{4,}\b/,
);

// A wish for how the product behaves is a task, however lasting it sounds.
const ABOUT_THE_PRODUCT = anyOf(
  /\b(?:buttons?|dialogs?|modals?|tooltips?|banners?|spinners?|toasts?|dropdowns?|sidebar|navbar|screens?)\b|\b(?:user|visitor|customer|someone)s? (?:clicks?|taps?|opens?|logs?|submits?|scrolls?)\b/,
  /^(?:always|never) (?:display|render|hide|redirect|highlight|show(?! (?:me|us|your)\b))\b/,
);
const STREET =
  /\b\d{1,5}(?: [A-Z][a-z]+){1,3} (?:St|Street|Rd|Road|Ave|Avenue|Lane|Ln|Drive|Dr|Blvd|Way|Court|Place)\b/;
const TAKES_BACK = anyOf(
  /\b(?:scratch|scrap|strike|cancel|ignore|forget|disregard) (?:that|this|it|what I|my (?:last|earlier|previous)|the (?:last|earlier|previous|above))|\bnever ?mind\b|\btake (?:that|it) back\b/,
  /\bchanged my mind\b|\bon second thoughts?\b|\bI was wrong\b|\bmy (?:mistake|bad)\b|\bI misspoke\b|^\W*(?:(?:hm+|oh|oops|sorry|wait|no)\W+)*actually\b|\bwrong (?:repo|project|chat|window)\b/,
  /\b(?:I|we)(?:'d| \w+){0,3} (?:wrong|mistaken|backwards|misremembered|mixed up|too soon)\b|\b(?:that|this|it|rule)(?:'s| \w+){1,2} (?:incorrect|outdated|out of date|obsolete|a (?:mistake|bad idea))\b/,
  /\bturns out\b|\bafter all\b|^\W*(?:correction|update|edit):|\b(?:no longer|not anymore|any ?more)\b|\b(?:drop|skip|withdraw|retract|undo) (?:that|the|my|this) (?:\w+ )?(?:rule|instruction|request)\b|\b(?:go )?back to (?:normal|how|the old|using)\b|\bgo back to\b/,
  /\b(?:when|what) I (?:said|wrote|told|asked)\b|\bI (?:only |just )?(?:meant|was thinking of)\b|\bto (?:be clear|clarify)\b|\bthat (?:\w+ )?(?:was|is|applies|goes) (?:only|just|meant|about|for)\b/,
);
const RULES_OUT =
  /\b(?:never|don'?t(?! forget)|do not(?! forget)|stop|not|instead of|rather than)\b/i;
const FILLER = /^(?:us|run|alway\w*|pleas\w*|here|repo)$/;

/** What the user, or whoever gave feedback, told the agent to do from then on. */
export function instructions({ trajectory, firstNew }: RunToReflect): Lesson[] {
  const { task, agent, steps, outcome } = trajectory;
  const tools = new Set<string>();
  for (const step of steps.filter((each) => each.type === "tool"))
    for (const name of [step.name, ...commandsOf(step).map(programOf)]) tools.add(name);
  const turns = [
    { text: agent ? "" : (task ?? ""), at: -1 },
    ...steps.flatMap((step, at) => (isUsersWords(step) ? { text: step.text, at } : [])),
  ];
  let standing: { lesson: Lesson; turn: number }[] = [];
  for (const [turn, { text, at }] of turns.entries()) {
    const said = statements(text);
    const takenBack = said.findLastIndex((sentence) => TAKES_BACK.test(sentence));
    if (takenBack >= 0)
      standing = standing.filter((each) => !isMeant(each.lesson, text, turn - each.turn));
    standing = standing.filter(({ lesson }) => !said.some((each) => contradicts(each, lesson)));
    if (Math.max(at, 0) < firstNew || said.some((sentence) => ONLY_ONCE.test(sentence))) continue;
    // A task's own "always" and "never" are usually about that task.
    const passes = (sentence: string): boolean =>
      at < 0
        ? isLasting(sentence) || (said.length === 1 && STANDING.test(gist(sentence)))
        : isInstruction(sentence, tools);
    for (const sentence of adjoining(said.slice(Math.max(0, takenBack)), passes)) {
      if (ABOUT_THE_PRODUCT.test(gist(sentence))) continue;
      const how = at < 0 ? undefined : howItWasDone(sentence, steps, at);
      for (const lesson of lessonOf(sentence, how)) standing.push({ lesson, turn });
    }
  }
  return [...standing.map(({ lesson }) => lesson), ...fromFeedback(outcome?.feedback ?? "")];
}

/** A user takes back what they have just said, or what they name. */
function isMeant({ text }: Lesson, retraction: string, turnsAgo: number): boolean {
  const named = new Set(terms(retraction));
  return (
    turnsAgo <= 1 ||
    terms(text).some((term) => named.has(term) && !/^(?:us|run|never|don't)$/.test(term))
  );
}

/** Whether a later sentence rules out the very thing that an instruction asked for. */
function contradicts(sentence: string, { text }: Lesson): boolean {
  const [asked = ""] = text.split(RULES_OUT, 1);
  const wanted = new Set(terms(asked).filter((term) => !FILLER.test(term)));
  const [, ...ruledOut] = sentence.split(RULES_OUT);
  return ruledOut.some((rest) => {
    const named = terms(rest.split(/[,;:—]/, 1)[0] ?? "").filter((term) => !FILLER.test(term));
    return named.length > 0 && named.every((term) => wanted.has(term));
  });
}

/**
 * A bare "X instead of Y" is about the task in hand, unless X or Y is a tool or a piece of code.
 */
function isInstruction(sentence: string, tools: ReadonlySet<string>): boolean {
  const text = gist(sentence);
  const isOnTools =
    /`|\w[_(]|[a-z][A-Z]| --?[a-z]/.test(text) ||
    text.split(/[\s,.;]+/).some((word) => tools.has(word) || COMMON_TOOL.test(word));
  return (
    !OF_THE_MOMENT.test(text) &&
    (isLasting(text) || STANDING.test(text) || (isOnTools && CORRECTION.test(text)))
  );
}

/** The sentences that pass. "Never do X." and the "Always do Y." after it are one thought. */
function adjoining(all: readonly string[], passes: (sentence: string) => boolean): string[] {
  const found: string[] = [];
  for (let at = 0; at < all.length; at++) {
    const [sentence = "", next = ""] = all.slice(at, at + 2);
    const forbids = /^(?:never|don'?t|do not|stop) /i.test(gist(sentence));
    const paired =
      forbids && /^(?:always |use |run |call )/i.test(next) && !OF_THE_MOMENT.test(next);
    const text = paired ? `${sentence} ${next}` : sentence;
    if (!passes(text)) continue;
    found.push(text);
    if (paired) at++;
  }
  return found;
}

function fromFeedback(feedback: string): Lesson[] {
  const all = statements(feedback);
  const advises = (text: string): boolean =>
    (IMPERATIVE.test(gist(text)) || REQUIREMENT.test(text) || CORRECTION.test(gist(text))) &&
    !VERDICT.test(text);
  // Short feedback is one thought: its other sentences give the reason.
  if (
    all.length > 1 &&
    all.length <= 3 &&
    feedback.length <= 300 &&
    all.every((text) => advises(text) || !/\d/.test(text)) &&
    all.some(advises)
  ) {
    const kept = all.filter((text) => advises(text) || terms(text).length >= 3);
    const whole = lessonOf(kept.map((text) => asSentence(gist(text))).join(" "));
    if (whole.length > 0) return whole.map((lesson) => ({ ...lesson, evidence: feedback }));
  }
  return all.filter(advises).flatMap((text) => lessonOf(text));
}

/** The sentences that the speaker wrote, without questions or anything pasted in. */
function statements(text: string): string[] {
  const { own } = splitTurn(text);
  return sentences(own).filter((sentence) => !sentence.endsWith("?") && !sentence.endsWith(":"));
}

function gist(sentence: string): string {
  return sentence.replace(/^[-*] /, "").replace(LEAD_IN, "");
}

function isLasting(sentence: string): boolean {
  const text = gist(sentence);
  if (FROM_NOW_ON.test(text)) {
    // An order opens with its verb. After a subject, it is news unless it says what must be.
    const rest = text.replace(FROM_NOW_ON, "");
    if (/^(?:it|this|that|there|we(?:'ll| will| might| may| could))\b/i.test(rest)) return false;
    const hasSubject =
      /^(?:the|an?|our|their|his|her|he|she|they|all|every|\w+ (?:is|are|was|will|has))\b/i.test(
        rest,
      );
    return !hasSubject || /\b(?:must|should|ha(?:s|ve) to|needs? to)\b/i.test(rest);
  }
  // "Add a test in this repo" is a task. "We use pnpm in this repo" is a rule.
  if (IN_THIS_PROJECT.test(text))
    return new RegExp(
      String.raw`(?:^|, |\b(?:we|you) (?:should |must )?)(?:always|never|don'?t|do not)\s(?!${REPORTING}|have\b|know\b)|\bwe (?:use|prefer|keep|run)\b`,
      "i",
    ).test(text);
  return /\b(?:from now on|going forward|next time)\W*$/i.test(text) && IMPERATIVE.test(text);
}

function lessonOf(sentence: string, how?: string): Lesson[] {
  const text = gist(gist(sentence).replace(FROM_NOW_ON, ""));
  const substance = terms(text).filter((term) => !/^(?:us|rememb|never|don't|forget)$/.test(term));
  if (
    text.length > 300 ||
    OF_THE_MOMENT.test(text) ||
    STREET.test(text) ||
    (substance.length < 2 && !how && !text.includes("`"))
  )
    return [];
  const full = how ? `${text.replace(/[.!]+$/, "")}: ${how}` : text;
  return [{ text: asSentence(full), section: "Workflow", evidence: sentence }];
}

/**
 * If the agent obeyed by adding a flag that echoes the instruction, that flag is what was meant.
 */
function howItWasDone(instruction: string, steps: readonly Step[], at: number): string | undefined {
  const wanted = new Set(terms(instruction));
  const reply = steps.slice(at + 1, at + 4).find((step) => step.type === "tool");
  for (const { words } of reply && worked(reply) ? commandsOf(reply) : []) {
    const flag = words.find(
      (word) => isFlag(word) && terms(word).some((term) => term.length > 3 && wanted.has(term)),
    );
    const program = words
      .slice(0, /^[a-z-]+$/.test(words[1] ?? "") && !isFlag(words[1] ?? "") ? 2 : 1)
      .join(" ");
    if (flag && !instruction.includes(flag)) return `pass \`${flag}\` to \`${program}\``;
  }
  return undefined;
}
