import type { Bullet } from "../playbook/bullet.js";
import { forbids } from "../playbook/forbidding.js";
import { anyOf } from "../text/plain.js";

/** A word of a bullet that may name a path or a package script. Only the repository can tell. */
export interface Mention {
  kind: "path" | "script";
  /** A path has no `./` before it and no `/` after it. */
  name: string;
  /** Where the name starts in the text. */
  at: number;
  /** A path with no slash in or beside it, which may be in any folder. */
  isBare?: boolean;
  /** For a script that is called with no `run`: the package manager. */
  shorthandOf?: string;
}

const PATH = /(?<![\p{L}\p{N}_@.+/\\~$*>}:-])(\.\/)?([\p{L}\p{N}_@.][\p{L}\p{N}_@.+/-]{0,300})/gu;
const SPACED_PATH =
  /(?<=`)(?=[^` ]{1,200}\/)(?=[^`]{1,200} )[\p{L}\p{N}_][\p{L}\p{N}_./ -]{1,300}\.\w{1,8}(?=`)/gu;
const OPTIONS = String.raw`(?: (?:(?:--filter|-F|--workspace|--prefix|-C|--dir|--cwd|workspace) [^\s\x60]+|-[^\s\x60]+)){0,5}`;
const SCRIPT_NAME = String.raw`(\w(?:[\w:.-]{0,100}\w)?)(?![\w/*<]|[:-][*<{])`;
const SCRIPT_CALL = new RegExp(
  String.raw`(?<![\w-])(npm|pnpm|yarn|bun)${OPTIONS}( run(?:-script)?)?${OPTIONS} ${SCRIPT_NAME}`,
  "g",
);
const NAMED_SCRIPT = /(?<=`)[\w:-]{1,100}(?=` script\b)/g;
// These are the package manager's own commands, whatever scripts there are.
const OWN_COMMAND =
  /^(?:install|i|ci|add|remove|update|upgrade|publish|pack|version|audit|exec|dlx|link|init|create|run|why|outdated|list|deploy|setup|prune)$/;

const RULED_OUT = anyOf(
  /\b(?:not|never|no|avoid\w*|\w+n['’]t|instead of|rather than|stop using|formerly|previously|used to)\b/,
  /\b(?:ignore|old|former|removed?|deleted?|dropped|deprecated|obsolete|replace[sd]?|renamed|moved|was)\b(?: (?!to |by |with |into )\S+){0,2} \S*$/,
);
// "Never edit `schema.ts`" needs the file to be there.
const GUARDS =
  /\b(?:not|never|avoid|\w+n['’]t) (?:\w+ly |hand-)?(?:edit|modify|chang|touch|delet|remov|overwrit|forget|skip)\w*|\b(?:not|never|\w+n['’]t)\b.*\b(?:without|before|until|unless|outside)\b/gi;
const SAID_GONE =
  /\b(?:gone|removed|deleted|dropped|renamed|moved|replaced|retired|deprecated|obsolete|no longer|any ?more|(?:does|do|did)(?: not|n['’]t) (?:exist|work)|(?:must|should)(?: not|n['’]t| never) be (?:used|run|called)|(?:not|never|don['’]t) (?:use|run|call|recreate|import) (?:it|them)|fails here|keeps failing|is (?:missing|broken)|if (?:it exists|present))\b/i;
// What is gone in "Use `a`, not `b`, which is gone" or in "Run `a` when a file is deleted" is not `a`.
const OTHER_SUBJECT =
  /\b(?:not|instead of|rather than|replace[sd]) _|\b(?:when(?:ever)?|after|before|to|if(?! it exists| present))\b/;
const NEAR = 200;

/** What a bullet relies on. A name that it says is gone, or must not be used, is left out. */
export function mentionsIn({ text, section }: Pick<Bullet, "text" | "section">): Mention[] {
  if (forbids(section)) return [];
  // An error that a lesson quotes is no advice.
  const advice = text.replace(/(?<=(?:fails|failing)(?: here)? with )"[^"]*"/g, blank);
  const all = [...pathsIn(advice), ...scriptsIn(advice)];
  if (all.length === 0) return [];
  const prose = advice.replace(/`[^`\n]*`/g, blank);
  const ruledOut = new Set(all.filter((each) => isRuledOut(prose, each)).map(({ name }) => name));
  return all.filter(({ name }) => !ruledOut.has(name));
}

function blank(text: string): string {
  return "_".repeat(text.length);
}

/** Those that are a whole code span may have spaces. */
function pathsIn(text: string): Mention[] {
  const spaced = [...text.matchAll(SPACED_PATH)].map(
    ({ 0: name, index: at }): Mention => ({ kind: "path", name, at, isBare: false }),
  );
  return [...spaced, ...plainPathsIn(text)];
}

function plainPathsIn(text: string): Mention[] {
  return [...text.matchAll(PATH)].flatMap(({ 1: dot = "", 2: word = "", index }) => {
    const at = index + dot.length;
    const after = text.slice(at + word.length, at + word.length + 12);
    // Of `src/test-*.ts`, only the folder is a name.
    const written = /^[*<{[$]/.test(after) ? word.replace(/[^/]*$/, "") : word.replace(/\.+$/, "");
    const name = written.replace(/\/+$/, "");
    const hasSlash = dot !== "" || written.includes("/");
    const isPath =
      hasSlash || /\.\p{L}|^[A-Z][a-z]+file$/u.test(name) || /^` (?:folder|dir|file)/.test(after);
    return name && isPath ? { kind: "path", name, at, isBare: !hasSlash } : [];
  });
}

function scriptsIn(text: string): Mention[] {
  const calls = [...text.matchAll(SCRIPT_CALL)].flatMap((match): Mention[] => {
    const { 0: whole, 1: manager = "", 2: run, 3: name = "", index } = match;
    if (!run && !hasShorthand(manager, name)) return [];
    const at = index + whole.length - name.length;
    return [{ kind: "script", name, at, ...(!run && { shorthandOf: manager }) }];
  });
  const named = [...text.matchAll(NAMED_SCRIPT)].map(
    ({ 0: name, index: at }): Mention => ({ kind: "script", name, at }),
  );
  return [...calls, ...named];
}

function hasShorthand(manager: string, script: string): boolean {
  if (manager === "npm") return /^(?:test|start|stop|restart)$/.test(script);
  return !OWN_COMMAND.test(script) && !(manager === "bun" && /^(?:test|build)$/.test(script));
}

function isRuledOut(prose: string, { at, name }: Mention): boolean {
  const end = at + name.length;
  const clauses = prose.slice(Math.max(0, at - NEAR), at).split(/[.;:!?]\s|\n|, (?!_|or |and _)/);
  const before = (clauses.at(-1) ?? "").replace(GUARDS, "");
  // The next sentence counts if it goes on about the same thing.
  const [after = ""] = prose.slice(end, end + NEAR).split(/[.;!?]\s(?!it\b|they\b|th[ai]\w\b)|\n/i);
  const [own = ""] = after.split(OTHER_SUBJECT);
  return RULED_OUT.test(before) || SAID_GONE.test(own);
}

/** The text with these names in place of those that it mentions. */
export function withNewNames(text: string, renames: ReadonlyMap<Mention, string>): string {
  return [...renames]
    .sort(([a], [b]) => b.at - a.at)
    .reduce((result, [{ at, name, shorthandOf }, to]) => {
      const run = shorthandOf && !hasShorthand(shorthandOf, to) ? "run " : "";
      return result.slice(0, at) + run + to + result.slice(at + name.length);
    }, text);
}
