import type { ToolStep } from "../trajectory/trajectory.js";

// Only lines as programs print them, since code and prose speak of errors too.
const PRINTED_ERROR = new RegExp(
  [
    /^(?:E +)?[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?: \S/,
    /^ {0,4}(?:error|Error|ERROR|fatal|FATAL|panic)(?:\[\w+\])?:? \S|^npm (?:ERR!|error) |^make\S{0,5}: \*\*\*/,
    /^\S{1,200}(?::\d+:?|\(\d+,\d+\):)(?: -)? (?:fatal )?error\b/,
    /^(?:\S{1,80}: ){1,3}.{0,200}(?:command not found|No such file or directory|Permission denied|(?:unrecognized|unknown|invalid|illegal) (?:option|argument|command|flag))/,
    /^\S{1,80}: (?:command not found|No module named)/,
    /^[\w.-]{1,40} ?: (?:fatal )?error\b|^\[ERROR\] \S|^(?:PHP )?Fatal error: /,
  ]
    .map(({ source }) => `(?:${source}).*`)
    .join("|"),
  "m",
);
const RED_SUMMARY =
  /^ {0,4}(?:--- FAIL|FAIL(?:ED)?\b|\(fail\) |not ok \d).*|^[ \t=]{0,80}(?:Tests?:? +)?(?:\d+ \w+, ){0,4}[1-9]\d* (?:failed|failing|fail|errors?)\b.*/m;
const GREEN_SUMMARY = /\b0 fail(?:ed|ures)?\b|\b[1-9]\d{0,6} (?:tests? )?pass(?:ed|ing)?\b/;

/** A pipe or a later command hides the status, so the output is read too. */
export function printedError({
  output = "",
  failed,
}: Pick<ToolStep, "output" | "failed">): string | undefined {
  const red = RED_SUMMARY.exec(output);
  // Tests that pass print the errors which they provoke.
  if (!red && !failed && GREEN_SUMMARY.test(output)) return undefined;
  return (PRINTED_ERROR.exec(output) ?? red)?.[0].trim();
}
