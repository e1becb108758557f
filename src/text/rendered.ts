/** The first line of a rendered playbook, by which a copy of one is known in a log. */
export const CITE_LINE =
  "These are lessons from earlier runs. When you rely on one, cite its id in square brackets.";

const BULLET = /^(?:- )?\[([^\]\s]{1,100}-\d+)\] /;

/** Takes out each rendered playbook, from its first line to its last bullet. */
export function withoutRendered(text: string): string {
  return text.includes(CITE_LINE) ? split(text).rest : text;
}

/** The ids of the bullets of each rendered playbook in the text. */
export function renderedIds(text: string): string[] {
  return text.includes(CITE_LINE) ? split(text).ids : [];
}

function split(text: string): { rest: string; ids: string[] } {
  const kept: string[] = [];
  const ids: string[] = [];
  // Blank lines and headings are the playbook's only if a bullet follows them.
  let undecided: string[] | null = null;
  for (const line of text.split("\n")) {
    const id: string | undefined = undecided ? BULLET.exec(line)?.[1] : undefined;
    if (id) ids.push(id);
    if (line.includes(CITE_LINE)) {
      kept.push(line.slice(0, line.indexOf(CITE_LINE)));
      undecided = [];
    } else if (undecided && (id || /^ {2}\s*\S/.test(line))) undecided = [];
    else if (undecided && /^(?:###? |\s*$)/.test(line)) undecided.push(line);
    else {
      for (const each of [...(undecided ?? []), line]) kept.push(each);
      undecided = null;
    }
  }
  return { rest: kept.join("\n"), ids };
}
