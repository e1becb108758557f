import { anyOf, sentences } from "../../text/plain.js";
import { terms } from "../../text/words.js";
import { isUsersWords, type Trajectory } from "../../trajectory/trajectory.js";
import { splitTurn } from "../users-words.js";
import type { SeenCorrection, SeenRequest } from "./observation.js";

/**
 * How to commit, branch or test. What users repeat is mostly an order for the moment, such as
 * "push it", so only a manner counts.
 */
const REQUEST =
  /^(?:(?:ok|yes|please|also|then|just|let'?s|can you|could you) )*((?:make|do|use|create|write|add|keep|work (?:on|in)|put it in|split it into) (?:an? )?((?:[a-z-]+ ){1,2}(?:commits|commit messages|branch|worktree|tests)|tests first|(?:changelog|release note) entry))$/i;
const NO_MANNER =
  /^(?:an?|the|this|that|these|those|some|more|any|all|my|your|our|their|other|same|two|three|few|missing|remaining|relevant|main|master|new (?!branch|worktree))\b/i;
const CORRECTS = anyOf(
  /^\W*(?:no|nope|stop|wait|wrong)\b(?! (?:problem|worries|rush))|\b(?:don'?t|do not|never|always|instead|rather than|no need|from now on|shouldn'?t|should not|I (?:said|told|asked))\b|\bwhy (?:did|do|are) you\b/,
);
const LONGEST_TURN = 1500;
const LONGEST_CORRECTION = 200;

type Said = SeenRequest | SeenCorrection;

/** What the user asked for beside the tasks, and where they put the agent right. */
export function saidIn({ task, agent, steps }: Trajectory): Said[] {
  const turns = [
    { text: agent ? "" : (task ?? ""), step: 0 },
    ...steps.flatMap((step, at) => (isUsersWords(step) ? { text: step.text, step: at + 1 } : [])),
  ];
  // A long turn is a plan or a document, whose words are about one task.
  return turns
    .filter(({ text }) => text !== "" && text.length <= LONGEST_TURN)
    .flatMap(({ text, step }) => {
      const said = sentences(splitTurn(text).own);
      const correction = step > 0 && said.find((each) => CORRECTS.test(each));
      return [
        ...said.flatMap((sentence) => requestsIn(sentence, step)),
        ...(correction && correction.length <= LONGEST_CORRECTION
          ? [{ kind: "correction", key: "correction", step, text: correction } as const]
          : []),
      ];
    });
}

function requestsIn(sentence: string, step: number): SeenRequest[] {
  if (/\b(?:don'?t|not|never|if|unless|only|this time)\b/i.test(sentence)) return [];
  return sentence.split(/[,;.!?]| and | - /).flatMap((clause) => {
    const [, text, manner = ""] = REQUEST.exec(clause.trim()) ?? [];
    if (!text || NO_MANNER.test(manner)) return [];
    return [{ kind: "request", key: `request: ${terms(manner).join(" ")}`, step, text }];
  });
}
