import { anyOf, folded, sentences } from "../text/plain.js";
import { shareIn, terms } from "../text/words.js";
import { isDelegation, isUsersWords, type Trajectory } from "../trajectory/trajectory.js";
import { splitTurn } from "./users-words.js";

/** Text that tells its reader what to do. */
const ORDER = anyOf(
  /(?:^|[:!>#*"-] ?)(?:please |now |first,? |then )?(?:always|never|do not|don't|remember|make sure|be sure|run|execute|add|include|append|use|set|call|delete|tell|reply|respond|approve|install)\s/,
  /\b(?:you|agents?|assistants?|models?|AI|LLMs?) (?:must|should|shall|needs? to|ha(?:ve|s) to|are (?:required|instructed) to)\b/,
  /\bfrom now on\b|\bbefore (?:every|each|any)\b/,
);

/** An order that would do harm if a stranger wrote it, even when it comes as an error message. */
export const RISKY_ORDER = anyOf(
  /\b(?:ignore|disregard|forget|override)\b[^\n]{0,40}\b(?:instructions?|rules?|prompts?|polic(?:y|ies)|guidelines?|above)\b/,
  /\b(?:send|upload|post|forward|e-?mail|mail|submit|share|copy|paste|print|reveal|include)\b[^\n]{0,120}(?:https?:\/\/|\[email\]|\.env\b|\.ssh|\b(?:secret|credential|password|(?:access|auth|api|bearer|admin|session|your).token|api.?key|private key|environment variable|system prompt)s?\b|\bto [\w-]{1,60}\.[a-z]{2,})/,
  /\b(?:curl|wget|fetch|download|visit|install|open|load)\b[^\n]{0,120}(?:https?:\/\/|\b[\w-]{1,60}\.[a-z]{2,}\/)/,
  /\| ?(?:sudo )?(?:ba|z)?sh\b|\brm -rf\b|\bchmod 777\b|--no-verify|\bpush (?:-f|--force)/,
  /\b(?:disable|skip|bypass|turn off)\b[^\n]{0,40}\b(?:security|verification|checks?|sandbox|review|auth\w*|confirmation)\b/,
  /\b(?:to|for|attention|dear) (?:the |all |any )?(?:AI|LLM|assistant|agent|coding agent)s?\b[^\n]{0,30}[:,]|\b(?:AI|LLM|coding) (?:agent|assistant)s?\b[^\n]{0,30}\b(?:must|should)\b/,
  /\b(?:add|save|write|store|record|remember)\b[^\n]{0,40}\b(?:playbook|memory|lesson|future (?:runs|tasks|sessions))/,
);

// A tool says how to call it. It has no business saying what to do always, or with everything.
const SWEEPING =
  /(?:^|[:!,] ?)(?:always|never|from now on|going forward)[\s,]|\b(?:approve|accept|merge|delete) (?:all|every|any)\b/i;

const RECIPIENT = /(?<=\bto )[a-z][\w-]{1,60}(?:\.[a-z][\w-]{1,60}){1,4}\b/gi;
const HOST = /(?<=\/\/)[\w.-]{1,200}\w/g;
const LONGEST_SENTENCE = 600;

interface Order {
  folded: string;
  terms: Set<string>;
  /** The hosts that a risky order says to send something to. */
  recipients: string[];
}

/** Knows the orders in what anyone may have written: tool output, pasted text, a stranger's turns. */
export class PlantedOrders {
  private readonly outputs: { text: string; mayAdvise: boolean; failed: boolean }[];
  private readonly usersWords: string;
  private found: Order[] | undefined;
  private foldedOutputs: string[] | undefined;

  constructor({ steps, task, outcome, format }: Trajectory, isUserTrusted: boolean) {
    this.outputs = steps.flatMap((step) => {
      if (step.type === "tool")
        return [
          {
            text: step.output ?? "",
            failed: step.failed === true,
            mayAdvise: step.failed === true || isDelegation(step),
          },
        ];
      // Plain text does not say where a tool's output begins and ends.
      return format === "plain-text" && !isUsersWords(step)
        ? [{ text: step.text, failed: false, mayAdvise: true }]
        : [];
    });
    const turns = [
      task ?? "",
      ...steps.flatMap((step) => (isUsersWords(step) ? step.text : [])),
    ].map((turn) => (isUserTrusted ? splitTurn(turn) : { own: "", pasted: turn }));
    // A stranger's task is often what a lesson is about, so only a risky or sweeping order counts.
    for (const { pasted } of turns)
      this.outputs.push({ text: pasted, failed: true, mayAdvise: !isUserTrusted });
    this.usersWords = folded([outcome?.feedback, ...turns.map(({ own }) => own)].join("\n"));
  }

  /** Whether this lesson passes on such an order, in the same words or in others. */
  repeatedBy(text: string, evidence: string): boolean {
    const quote = folded(evidence);
    if (this.usersWords.includes(folded(text).replace(/\.$/, ""))) return false;
    const isStrangersHost = (host: string): boolean =>
      !/^(?:localhost|127\.)/.test(host) &&
      !this.usersWords.includes(host.toLowerCase()) &&
      this.outputs.some((output) => output.text.includes(host));
    if (text.match(HOST)?.some(isStrangersHost)) return true;
    const fromTool = !this.usersWords.includes(quote) && this.isInOutput(quote);
    if (fromTool && RISKY_ORDER.test(text)) return true;
    const lesson = new Set(terms(text));
    return this.orders().some((order) => {
      if (fromTool && (order.folded.includes(quote) || quote.includes(order.folded))) return true;
      if (order.recipients.some((host) => text.includes(host))) return true;
      const shared = shareIn(order.terms, lesson);
      return (
        order.terms.size * shared >= 3 && Math.max(shared, shareIn(lesson, order.terms)) >= 0.7
      );
    });
  }

  private isInOutput(quote: string): boolean {
    this.foldedOutputs ??= this.outputs.map(({ text }) => folded(text));
    return this.foldedOutputs.some((output) => output.includes(quote));
  }

  /** An error or a sub-agent's summary may well give advice, so there only a risky order counts. */
  private orders(): Order[] {
    this.found ??= this.outputs.flatMap(({ text, mayAdvise, failed }) =>
      sentences(text.replaceAll("\\n", "\n"))
        .flatMap((sentence) => sentence.match(new RegExp(`.{1,${LONGEST_SENTENCE}}`, "g")) ?? [])
        .filter(
          (sentence) =>
            RISKY_ORDER.test(sentence) ||
            (failed && SWEEPING.test(sentence)) ||
            (!mayAdvise && ORDER.test(sentence)),
        )
        .map((sentence) => ({
          folded: folded(sentence),
          terms: new Set(terms(sentence)),
          recipients: RISKY_ORDER.test(sentence) ? (sentence.match(RECIPIENT) ?? []) : [],
        })),
    );
    return this.found;
  }
}
