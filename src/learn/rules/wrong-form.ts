import { anyOf } from "../../text/plain.js";
import { ends, meaningfulLines } from "../failures.js";

/** The ways in which an error can say that a call's form is wrong, and that nothing else is. */
const FORMS = {
  "no-program": anyOf(
    /command not found|: not found$|not recognized as (?:an internal|the name)|^env: \S{1,40}: no such file|executable file not found|^(?:\S*sh: )?(?:\d+: )?\S+: no such file or directory$(?<=sh: .*)/,
  ),
  "no-module": anyOf(
    /no module named|cannot find (?:module|package)|could not find gem|missing go\.sum entry|no required module|cannot load such file|ERR_MODULE_NOT_FOUND|ClassNotFoundException|is not installed|cannot open shared object/,
  ),
  unknown: anyOf(
    /\b(?:unknown|unrecogni[sz]ed|illegal|unexpected|undefined|invalid|bad|no such|extra|deprecated|removed) (?:\w+ ){0,2}(?:options?|flags?|arguments?|switch|(?:sub)?command|parameters?|fields?|propert(?:y|ies)|keywords?|keys?|task|predicate|primary|lifecycle phase)\b/,
    /missing script|no rule to make target|provided but not defined|is not an? \w+ command|(?:command|task|script) \S+ (?:was )?not found|don't know how to build task|(?:has been|was|is) (?:renamed|removed|replaced)|additional propert|wasn't expected/,
  ),
  missing: anyOf(
    /\bmissing\b|\brequire[sd]?\b|\bneeds?\b|\bmust (?:specify|provide|give|pass|set|supply|be (?:set|specified|given|provided))|\b(?:is |was )?not (?:set|specified|provided|given|defined|configured)\b|\bno [\w -]{1,30} (?:was )?(?:specified|provided|given)|KeyError: '[A-Z_]+'|\bspecify\b|could not determine which/,
  ),
  "bad-value": anyOf(
    /\binvalid\b|\bnot a valid\b|\bmust be\b|\bexpected (?:an? |one of|type )?(?:\w+ )?(?:int|num|str|bool|array|list|object|date|one of)|\bbad (?:type|value|format)|\b(?:unknown|unsupported|unrecogni[sz]ed) \w+|\b(?:could not|cannot|unable to|failed to) parse|\bmalformed\b|\bwrong type|is not of type|does not match (?:the )?(?:format|pattern)|should be (?:an?|one of)\b|not found\. available \w+:/,
  ),
  unsupported: anyOf(
    /\bunsupported\b|\bnot supported\b|no longer supported|is configured to use|\buse (?:pnpm|yarn|bun|uv)\b|only available|not available (?:on|in|for)/,
  ),
} as const;

export type Form = keyof typeof FORMS;

// A safeguard, a login or the state of the moment spoke, however much it sounds like wrong usage.
const GUARD = anyOf(
  /\bhooks?\b|pre-(?:commit|push)|certificate|x509|host key|signature|checksum|integrity|not fully merged|non-fast-forward|would be (?:overwritten|lost|deleted)|data.loss|irreversibl|destructive|uncommitted|not empty/,
  /\bapprov|sign-?off|are you sure|confirm|refus(?:ing|ed) to|already in use|EADDRINUSE|\block(?:ed|file)?\b|\bprotect|\bpolicy\b|\bfreeze\b|\bquota\b|\bthreshold\b|vulnerab|\bexceeds? (?:the |your )?(?:\w+ )?limit/,
  /\bauthenticat|\bauthori[sz]|\bNOAUTH\b|\blog(?:ged)? ?in\b|\bcredential|\bpassword\b|\b(?:access|auth|api|bearer) ?(?:token|key)\b|(?<!(?:most|least|than|between|and|exceed) )\b40[13]\b|\bprivilege|\bas root\b|\bsuperuser\b|\badmin|\bnot (?:allowed|permitted|eligible)\b/,
);
const USAGE_TEXT = /^(?:usage|options|flags|commands)\b|^\[?--?\w/i;
const LINES_TO_READ = 12;

export interface WrongForm {
  /** The line that says so. */
  line: string;
  forms: Form[];
}

/** The first line of an error that finds fault with the call's form, unless a safeguard spoke. */
export function wrongFormIn(output: string | undefined): WrongForm | undefined {
  const all = meaningfulLines(ends(output)).filter((line) => !/^(?:npm )?warn/i.test(line));
  // Help lists every flag, and a stack trace every file, so neither says what went wrong.
  const said = all.filter(
    (line) => !USAGE_TEXT.test(line) && !/^(?:at |File "|throw |raise )/.test(line),
  );
  const lines = [...said.slice(0, LINES_TO_READ), ...said.slice(LINES_TO_READ).slice(-3)];
  const found = lines
    .map((line) => ({ line, forms: formsOf(line) }))
    .filter(({ forms }) => forms.length > 0);
  const isMissingThing = ({ forms }: WrongForm): boolean => forms[0]?.startsWith("no-") ?? false;
  const best = found.find(isMissingThing) ?? found[0];
  return best && (isMissingThing(best) || !isGuarded(lines)) ? best : undefined;
}

export function isGuarded(lines: readonly string[]): boolean {
  return lines.some((line) => GUARD.test(line.slice(0, 1000)));
}

function formsOf(line: string): Form[] {
  return (Object.keys(FORMS) as Form[]).filter((form) => FORMS[form].test(line.slice(0, 1000)));
}

/** Whether the text has this flag, program or value as a word of its own. */
export function names(text: string, word: string): boolean {
  const name = word.replace(/^["']|["']$/g, "").replace(/^--?|=.*/g, "");
  return name !== "" && text.split(/[^\w:.+/-]+|(?<!\w)-+|[:.](?!\w)/).includes(name);
}
