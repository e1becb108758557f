import { sentences } from "./plain.js";
import { stem, words } from "./words.js";

/** What a text asks for and what it rules out. Each key holds its condition too. */
export interface Stances {
  asks: ReadonlySet<string>;
  forbids: ReadonlySet<string>;
}

// Advice stands at the start of a bullet. The rest explains it, or depends on it.
const MOST_CHARS = 1000;
const SPAN = /`([^`\n]+)`|(?<=(?:fails|failing)(?: here)? with )"[^"]*"/g;
// While a sentence is taken apart, a mark stands for each code span, whose words are not English.
const MARK = /^qcode(\d+)q$/;
const NOT_FOUND = "qnotfoundq";

const LEAD =
  /^((?:if|when(?:ever)?|on|in|inside|under|for|before|after|while|during|with|to)\b[^,:]*)[,:] (?:then )?/i;
const LABEL = /^(?!always|never|do|avoid|use|run|prefer|qcode)((?:[^\s:]+ ){0,2}[^\s:]+): /i;
const EMPHASIS = /^(?:important|note|critical|warning|rule|remember|tip)$/i;
const REASON =
  /,? (?:because|since|so that)\b.*|, (?:which|as|so|or else)\b.*|(?::| [-–—]) (?:it|they|th(?:e|is|at)|otherwise)\b.*/i;
// Wherever these stand, even in a reason or a later sentence, they limit the whole bullet.
const LIMIT =
  /(?:\b(?:on|in|under|inside) (?:an? |the )?|\()(?:windows|mac ?os|mac|linux|wsl|docker|containers?|ci|production|staging)\b|\b(?:applies|except|unless|only (?:in|on|for|when|if|under|inside))\b[^.;]*/gi;
const NEGATIVE =
  /^(?:(?:you|we) )?(?:never(?: ever)?|(?:do|must|should) (?:not|never)(?: ever)?|(?:don|mustn|shouldn)['’]t|avoid) /i;
const POSITIVE =
  /^(?:(?:you|we) )?(?:(?:must|should|please|always|make sure to|be sure to) (?!not ))*/i;
const PIVOT = /,? (?:instead of|rather than|and not|and never) |, (?:not|never) | \(not /i;
const PREFERENCE = / (?:over|to) /i;
const NEGATION = /\b(?:not|never|no|avoid|cannot|\w+n['’]t)\b/i;
const SCOPE =
  /\b(?:if|when(?:ever)?|unless|except|only|on|in|inside|outside|within|under|from|for|while|during|where|until|otherwise|locally|here|there)\b/i;
const TAIL = /,? (?=(?:for|in|on|to|when|if|with|before|after|unless|except)\b)/i;
const IS_ORDER = /^(?:always|never|do not|don['’]t|avoid|use|run|prefer)\b/i;
const FAILS = /^(qcode\d+q) (?:fails|keeps failing|does not work) here\b/i;
const ADVISED = /(?:^(?:run|use|call)|\b(?:with|using|via|by running)) (qcode\d+q)/i;
const SAYS_NOTHING = new Set("a an the always ever use using run running prefer call".split(" "));

// Each landing, and each decision of a review, asks about every bullet again.
const known = new Map<string, Stances>();
const MOST_KNOWN = 100_000;

/** Goes by the form of plain English orders, so it finds no paraphrase and rarely a false pair. */
export function stancesOf(text: string): Stances {
  const stances = known.get(text) ?? readStances(text);
  if (known.size >= MOST_KNOWN) known.clear();
  known.set(text, stances);
  return stances;
}

function readStances(text: string): Stances {
  const reader = new StanceReader(text.slice(0, MOST_CHARS));
  for (const sentence of sentences(reader.marked)) {
    for (const clause of sentence.replace(/[.!]+$/, "").split("; "))
      if (!reader.read(clause)) return reader.stances();
  }
  return reader.stances();
}

/** Whether a text has a word that rules something out. Of two opposites, one at least has. */
export function mayForbid(text: string): boolean {
  return /\b(?:not|never|avoid|instead|rather|prefer|here)\b|n['’]t\b/i.test(text);
}

class StanceReader {
  private readonly asks = new Set<string>();
  private readonly forbids = new Set<string>();
  private readonly code: string[] = [];
  readonly marked: string;
  private readonly limits: string[];

  constructor(text: string) {
    this.marked = text
      .replace(SPAN, (whole, code?: string) => {
        if (code === undefined) return /command not found/.test(whole) ? NOT_FOUND : "an error";
        const command = code.trim().replace(/^(npm|pnpm|yarn) run /, "$1 ");
        return `qcode${this.code.push(command) - 1}q`;
      })
      .replaceAll("**", "");
    this.limits = this.tokens(this.marked.match(LIMIT)?.join(" ") ?? "");
  }

  /** Gives whether the next clause stands alone, and does not depend on a condition in this one. */
  read(whole: string): boolean {
    const [opening = "", lead = ""] = LEAD.exec(whole) ?? LABEL.exec(whole) ?? [];
    const condition = [...this.limits, ...(EMPHASIS.test(lead) ? [] : this.tokens(lead))];
    const rest = whole.slice(opening.length);
    const [, failing] = FAILS.exec(rest) ?? [];
    if (failing) {
      if (condition.length === 0) this.readFailure(failing, rest);
      return condition.length === 0;
    }
    const clause = rest.replace(REASON, "");
    const key = (tokens: readonly string[]): string => [...condition, "|", ...tokens].join(" ");
    const isGeneral = condition.length === 0 && !SCOPE.test(clause.replace(/ here$/, ""));
    const order = clause.replace(POSITIVE, "").replace(/ (?:here|instead)$/, "");
    const [negative] = NEGATIVE.exec(order) ?? [];
    const [wanted, unwanted] = negative
      ? [[], this.tokens(order.slice(negative.length))]
      : this.sides(order);
    if (wanted.length > 0) this.asks.add(key(wanted));
    if (unwanted.length > 0) this.forbids.add(key(unwanted));
    if (isGeneral && wanted.length > 0) this.readAdvisedCall(order);
    return isGeneral && IS_ORDER.test(clause);
  }

  stances(): Stances {
    const { asks, forbids } = this;
    // "Run `pytest <path>`, not `pytest`" takes no side on `pytest` as such.
    for (const key of forbids) if (asks.delete(key)) forbids.delete(key);
    return { asks, forbids };
  }

  /** "Indent with tabs, not spaces" asks to indent with tabs, and forbids to indent with spaces. */
  private sides(order: string): [wanted: string[], unwanted: string[]] {
    const pivot = PIVOT.exec(order) ?? (/^prefer /i.test(order) ? PREFERENCE.exec(order) : null);
    const before = order.slice(0, pivot?.index);
    if (NEGATION.test(before)) return [[], []];
    const left = this.tokens(before);
    if (!pivot) return [left, []];
    const after = order.slice(pivot.index + pivot[0].length);
    const end = TAIL.exec(after)?.index ?? after.length;
    const [right, tail] = [this.tokens(after.slice(0, end)), this.tokens(after.slice(end))];
    const at = left.findLastIndex(isCode);
    const other =
      at >= 0 && right.length === 1 && right.every(isCode)
        ? left.toSpliced(at, 1, ...right)
        : [...left.slice(0, Math.max(0, left.length - right.length)), ...right];
    return [[...left, ...tail], right.length > 0 ? [...other, ...tail] : []];
  }

  private readFailure(mark: string, sentence: string): void {
    const [, whole = mark] = /because it is run as (qcode\d+q)/.exec(sentence) ?? [];
    const call = withoutValues(this.codeOf(whole) ?? "");
    this.forbids.add(`call ${call}`);
    if (sentence.includes(NOT_FOUND)) this.forbids.add(`program ${call}`);
  }

  /** "Run the tests with `npm test`" asks for that call, whatever it is for. */
  private readAdvisedCall(order: string): void {
    const [wanted = ""] = order.split(PIVOT, 1);
    const call = this.codeOf(ADVISED.exec(wanted)?.[1] ?? "");
    if (!call) return;
    this.asks.add(`| \`${call}\``);
    this.asks.add(`call ${withoutValues(call)}`);
    this.asks.add(`program ${call.split(" ", 1)[0]}`);
  }

  private codeOf(word: string): string | undefined {
    const [, at] = MARK.exec(word) ?? [];
    return at === undefined ? undefined : this.code[Number(at)];
  }

  private tokens(text: string): string[] {
    return words(text).flatMap((word) => {
      const code = this.codeOf(word);
      if (code !== undefined) return `\`${code}\``;
      return SAYS_NOTHING.has(word) ? [] : stem(word);
    });
  }
}

function isCode(token: string): boolean {
  return token.startsWith("`");
}

function withoutValues(call: string): string {
  return call.replace(/ <\w+>/g, "");
}
