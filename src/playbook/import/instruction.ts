const VERBS = new Set(
  `add always ask assume avoid be begin build bump call catch check choose cite clean commit confirm
  consider consult copy create declare default define delete describe do document don't edit ensure
  explain export favor favour finish fix flag focus follow format generate give handle implement import
  include inspect install instead keep leave let limit lint look make mark match mention merge minimize
  mock move name never no omit only open pass pin place please prefer preserve prioritize push put read
  rebase refer regenerate remember remove rename reply report respect respond return reuse review run
  search see set sign skip sort split squash start stay stick stop store take tell test think throw touch
  treat try update use validate verify wait work wrap write`.split(/\s+/),
);
const OBLIGES =
  /\b(?:must|should|shall|never|always|(?:so|but|and|we|you) (?:do not|don't)|(?:needs?|ha(?:s|ve)) to|(?:is|are) (?:required|forbidden|prohibited|mandatory|preferred|banned|not allowed)|we (?:use|prefer|avoid|require)|(?:belongs?|go(?:es)?) (?:in|under))\b/;
const CONDITION = /^(?:if|when|whenever|before|after|while|for|to|in|on|unless|once|where|as|by)\b/;
const NO_VERB =
  /^(?:an?|the|this|that|these|those|it|there|here|we|you|they|i|and|or|see|\w+[^s]s|\w+ing)$/;
const OBJECT = /^(?:the|an?|all|any|every|each|only|your|its)$/;
const NO_OBJECT = /^(?:is|are|was|were|has|have|of)$/;

/** Whether a paragraph tells its reader what to do, and does not only describe the project. */
export function instructs(paragraph: string): boolean {
  const text = paragraph
    .slice(0, 4000)
    .replace(/`[^`]{0,500}`/g, "code")
    .replace(/<\/?\w{1,40}>|[*_]/g, "")
    .replaceAll("’", "'")
    .toLowerCase();
  // The words below are English. To keep a description costs less than to lose a rule.
  if ((text.match(/[^\P{L}\p{Script=Latin}]/gu)?.length ?? 0) > text.length / 3) return true;
  return OBLIGES.test(text) || text.split(/[.!?:;]\s/).some(isOrder);
}

function isOrder(sentence: string): boolean {
  const text = sentence.replace(/^\P{L}+/u, "").replace(/^(?:also|then|first|finally|next),? /, "");
  if (!CONDITION.test(text)) return opensWithVerb(text);
  // "To test it:" is an order too, with the command below it.
  return /^to\b[^:]*:$/.test(text) || text.split(/,\s/).slice(1).some(opensWithVerb);
}

function opensWithVerb(clause: string): boolean {
  const [first = "", second = ""] = clause.split(/,?\s+/, 2);
  if (!second || NO_OBJECT.test(second)) return false;
  return (
    VERBS.has(first) || (OBJECT.test(second) && !NO_VERB.test(first) && !CONDITION.test(first))
  );
}
