import { folded } from "../text/plain.js";
import { isUsersWords, type Step } from "../trajectory/trajectory.js";
import { firstShown, verdictOf } from "./compact.js";
import { wasCancelled } from "./failures.js";
import type { RunToReflect } from "./lesson.js";

const LABEL =
  /^(?:SUB-AGENT )?(?:TASK|TOOLS|USER|ASSISTANT|SYSTEM|RESULT|FAILED|OUTCOME|FEEDBACK|EXPECTED|CALL \S+):/;
const SHORTEST_QUOTE = 6;

export interface Passage {
  folded: string;
  byUser: boolean;
  isFeedback?: boolean;
  /** The whole output, if this is part of a call that failed. */
  failure?: string;
  /** The call, if this is part of one. */
  step?: Step;
}

export interface Quoted {
  quote: string;
  /** Every passage that holds it. None means that it was made up. */
  sources: Passage[];
}

/**
 * Finds a lesson's evidence in the part of a trajectory that may teach, ignoring case and spacing.
 */
export class Quotes {
  private readonly passages: Passage[];

  constructor(run: RunToReflect) {
    this.passages = passagesOf(run);
  }

  find(evidence: string): Quoted {
    const asGiven = this.look(evidence);
    return asGiven.sources.length > 0 ? asGiven : this.look(undressed(evidence));
  }

  private look(quote: string): Quoted {
    const wanted = comparable(quote);
    // A few letters occur in any log, so a quote that short must be a whole passage.
    const holdsIt = ({ folded }: Passage): boolean =>
      wanted.length < SHORTEST_QUOTE ? wanted !== "" && folded === wanted : folded.includes(wanted);
    return { quote, sources: this.passages.filter(holdsIt) };
  }
}

/** Models put a quote in quotation marks, or copy the label that it stood behind. */
function undressed(quote: string): string {
  return quote
    .trim()
    .replace(/^(?:["'`“‘…]|\.{3}){1,3}|(?:["'`”’…]|\.{3}){1,3}$/g, "")
    .replace(LABEL, "");
}

/** Models straighten quotation marks and dashes as they copy. */
function comparable(text: string): string {
  return folded(text)
    .replace(/[‘’“”"]/g, "'")
    .replace(/[–—]/g, "-");
}

function passagesOf(run: RunToReflect): Passage[] {
  const { task, agent, steps, outcome } = run.trajectory;
  const passage = (text: string | undefined, byUser = false, step?: Step): Passage[] =>
    text
      ? [
          {
            folded: comparable(text),
            byUser,
            step,
            failure:
              step?.type === "tool" &&
              (step.failed || (step.unfinished && wasCancelled(step.output)))
                ? step.output
                : undefined,
          },
        ]
      : [];
  const ofStep = (step: Step): Passage[] => {
    if (step.type === "message") return passage(step.text, isUsersWords(step));

    // A model may quote a string inside JSON with or without its escapes.
    const texts = [step.input, step.output ?? ""].flatMap((text) =>
      /^\s*[{[]/.test(text) && text.includes("\\")
        ? [text, text.replace(/\\[nrt]/g, " ").replace(/\\(["\\/])/g, "$1")]
        : [text],
    );
    return texts.flatMap((text) => passage(text, false, step));
  };
  return [
    ...(run.firstNew === 0 ? passage(task, agent === undefined) : []),
    ...steps.slice(firstShown(run)).flatMap(ofStep),
    ...(outcome ? [verdictOf(outcome), outcome.feedback, outcome.expected] : [])
      .flatMap((text) => passage(text))
      .map((each) => ({ ...each, isFeedback: true })),
  ];
}
