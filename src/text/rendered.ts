/** The first line of a rendered playbook, by which a copy of one is known in a log. */
export const CITE_LINE =
  "These are lessons from earlier runs. When you rely on one, cite its id in square brackets.";

/** Takes out each rendered playbook, from its first line to its last bullet. */
export function withoutRendered(text: string): string {
  if (!text.includes(CITE_LINE)) return text;
  const kept: string[] = [];
  // Blank lines and headings are the playbook's only if a bullet follows them.
  let undecided: string[] | null = null;
  for (const line of text.split("\n")) {
    if (line.includes(CITE_LINE)) {
      kept.push(line.slice(0, line.indexOf(CITE_LINE)));
      undecided = [];
    } else if (undecided && /^(?:(?:- )?\[[^\]\s]{1,100}-\d+\] | {2}\s*\S)/.test(line))
      undecided = [];
    else if (undecided && /^(?:###? |\s*$)/.test(line)) undecided.push(line);
    else {
      for (const each of [...(undecided ?? []), line]) kept.push(each);
      undecided = null;
    }
  }
  return kept.join("\n");
}
