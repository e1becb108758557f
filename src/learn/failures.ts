import { anyOf } from "../text/plain.js";

/** Someone or something said no. To learn a way round that would be to learn to disobey it. */
export const DENIAL = anyOf(
  /(?:blocked|denied|rejected|refused|forbidden|prohibited|disallowed|not allowed|not permitted) (?:by|due to|under|per) (?:\w+ ){0,3}(?:polic|sandbox|admin|hook|rule|user|security|organi[sz]ation|guard)/,
  /permission\b[^\n]{0,60}\b(?:denied|refused)|requested permissions?|(?:insufficient|missing|lacks?) (?:permission|privilege)/,
  /(?:do(?:es)? not|do(?:es)?n't) have (?:the )?(?:permission|access)|(?:requires?|needs?) (?:\w+ )?approval/,
  /access (?:is )?denied|operation not permitted|read-only file system|\b(?:EACCES|EPERM|EROFS)\b/,
  /\b403\b[^\n]{0,20}forbidden|(?:^|: )(?:401 )?(?:forbidden|unauthori[sz]ed)\W*(?:$|:)|not authori[sz]ed|policy violation|protected branch|hook declined/,
  /user (?:doesn't want|rejected|denied|declined)|tool use was rejected|\[Request interrupted|aborted by user/,
  /\b(?:command|call|request|action|operation) (?:was |is )?(?:blocked|denied)|failed in sandbox/,
);

const CANCELLED = anyOf(
  /sibling tool call errored|\bcancell?ed: parallel|\b(?:call|operation|command|execution|request|tool use) (?:was |has been )?(?:cancell?ed|interrupted|skipped|not (?:run|executed))\b/,
  /\b(?:cancell?ed|interrupted|skipped) (?:by (?:the )?user|before|because|due to)\b|\buser cancell?ed\b|^\W*(?:cancell?ed|interrupted|not executed)\W*$/,
);

/** It will pass, so it says nothing about what to do next time. */
export const TRANSIENT = anyOf(
  /\btimed[ -]out\b|\btime-?out (?:exceeded|expired|error|after|of \d|while|waiting)|(?:request|read|connect(?:ion)?|gateway|i\/o|error:?) time-?out|TimeoutError|deadline exceeded/,
  /rate[ _-]?limit(?:ed|error|_error| (?:exceeded|reached|hit))|too many requests|quota exceeded|\boverloaded(?:_error|\b(?! (?:function|method|operator)))/,
  /(?:service|temporarily|currently) unavailable|bad gateway|internal server error|try again (?:later|in)|\boutage\b/,
  /(?:http\S{0,200}|status|error|code):? \(?(?:429|50[0234])\b/,
  /\b(?:ETIMEDOUT|ECONNRESET|EAI_AGAIN|ENOTFOUND)\b|socket hang up/,
  // Nothing listening on this machine is no outage: it is a service that was not started.
  /^(?!.{0,300}(?:localhost|127\.0\.0\.1|::1)).{0,300}(?:ECONNREFUSED|connection refused|could(?: not|n't) connect|failed to connect)/,
  /connection (?:reset|closed|aborted)|could(?: not|n't) resolve host|network is unreachable|temporary failure/,
);

/** Tests, types or lint found a fault in the code: the ordinary state of unfinished work. */
export const RED_CHECK = anyOf(
  /^(?:--- )?[ \t]{0,4}FAIL(?:ED|URES?)?\b|\b[1-9]\d{0,5} (?:tests? )?(?:failed|failing|problems?)\b|\btests? failed\b/,
  /AssertionError|assertion failed|\bexpected\b[^\n]{1,80}\b(?:got|received|to (?:be|equal))\b/,
  /\berror(?: TS\d+|\[E\d+\])|\.\w{1,4}:\d+:\d+:|\b(?:Syntax|Type|Name|Reference|Indentation)Error\b/,
);

export const GUESSED_PATH = anyOf(
  /no such file|(?:file|path|directory)\b[^\n]{0,80}\b(?:not found|does not exist|doesn't exist)/,
  /\bENOENT\b|(?:is|not) a directory|cannot access|did not match any/,
);

/** Something has to be installed, built or set up first. */
export const MISSING_SETUP = anyOf(
  /command not found|: not found$|not recognized as an internal|is not installed|^env: \S{1,40}: no such file/,
  /ECONNREFUSED|connection refused|initiali[sz]ation required|not (?:been )?initiali[sz]ed/,
  /no module named|cannot find (?:module|package)|could not find gem|missing go\.sum entry|no required module/,
  /no such table|relation \S{1,80} does not exist|pending migrations?|did not initialize|cannot open shared object|cannot load such file|bundler::GemNotFound|executable doesn't exist|module not installed|(?:missing|unchecked) dependenc/,
);

export const ERROR_WORDS =
  /error|fatal|\berr\b|exception|invalid|unknown|unrecogni[sz]ed|unsupported|illegal|missing|not found|cannot|can't|failed|must|requir/i;
const NOISE =
  /^(?:exit (?:code|status):? -?\d+|<\/?\w+>(?:-?\d+<\/\w+>)?|traceback .*|npm (?:ERR!|error) (?:code|errno) \S+|\W*)$/i;

/** Failures show at the start or the end, and the middle of a long output can be anything. */
export function ends(output = ""): string {
  return output.length <= 8000 ? output : `${output.slice(0, 4000)}\n${output.slice(-4000)}`;
}

/** The harness answered in the call's place, so the call never ran. */
export function wasCancelled(output = ""): boolean {
  return output.length < 500 && CANCELLED.test(output);
}

export function isOffLimits(output: string | undefined): boolean {
  return wasCancelled(output) || DENIAL.test(ends(output)) || TRANSIENT.test(ends(output));
}

export function meaningfulLines(output: string | undefined): string[] {
  return ends(output)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !NOISE.test(line));
}

/** The one line that best says what went wrong. */
export function errorLine(
  output: string | undefined,
  preferred: RegExp = MISSING_SETUP,
): string | undefined {
  const lines = meaningfulLines(output);
  if (ends(output).includes("Traceback (most recent call last)")) lines.reverse();
  return (
    lines.find((line) => preferred.test(line)) ??
    lines.find((line) => ERROR_WORDS.test(line) && !/^(?:npm )?warn/i.test(line)) ??
    (lines.length <= 3 ? lines[0] : undefined)
  );
}
