/** The first line of a rendered playbook, by which a copy of one is known in a log. */
export const CITE_LINE =
  "These are lessons from earlier runs. When you rely on one, cite its id in square brackets.";

/** The first line of one that has no ids, and asks for none. */
export const NO_CITE_LINE = "These are lessons from earlier runs, for your own use.";
/** What stands in place of an id there. A hyphen would not tell a bullet from the user's own list. */
export const NO_ID = "•";

/** What ace has rendered into an instruction file, with its markers. */
export const BLOCK = /<!-- ace:begin (?:(?!<!-- ace:)[\s\S])*?<!-- ace:end .{0,999}?-->/g;

const BULLET = /^(?:- )?\[([^\]\s]{1,100}-\d+)\] /;

/** Without the scope that a render states before a bullet's text. */
export function withoutStatedScope(words: string): string {
  return words.replace(/^\(only for `[^`\s]+`(?:, `[^`\s]+`)*\) /, "");
}

/** The globs of that scope. */
export function statedGlobs(words: string): string[] {
  const stated = words.slice(0, words.length - withoutStatedScope(words).length);
  return stated.split("`").filter((_, at) => at % 2 === 1);
}

export function firstLine(cite = true): string {
  return cite ? CITE_LINE : NO_CITE_LINE;
}

function firstLineIn(text: string): string | undefined {
  return [CITE_LINE, NO_CITE_LINE].find((line) => text.includes(line));
}

/** Takes out each rendered playbook, from its first line to its last bullet. */
export function withoutRendered(text: string): string {
  return firstLineIn(text) ? split(text).rest : text;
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
  let hasIds = true;
  for (const line of text.split("\n")) {
    const id: string | undefined = undecided ? BULLET.exec(line)?.[1] : undefined;
    if (id) ids.push(id);
    const first = firstLineIn(line);
    const isBullet = id || (!hasIds && line.startsWith(`${NO_ID} `));
    if (first) {
      kept.push(line.slice(0, line.indexOf(first)));
      hasIds = first === CITE_LINE;
      undecided = [];
    } else if (undecided && (isBullet || /^ {2}\s*\S/.test(line))) undecided = [];
    else if (undecided && /^(?:###? |\s*$)/.test(line)) undecided.push(line);
    else {
      for (const each of [...(undecided ?? []), line]) kept.push(each);
      undecided = null;
    }
  }
  return { rest: kept.join("\n"), ids };
}
