import { existsSync } from "node:fs";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { AceError } from "../errors.js";
import { realPath } from "../system/files.js";

export interface Location {
  /** The top of the work tree or, outside any repository, the folder to show paths from. */
  root: string;
  inRepository: boolean;
  /** What trailers call it: `default` for playbooks/default.md, and otherwise its path. */
  name: string;
  /** From the root, with forward slashes. */
  path: string;
  rejectedPath: string;
  file: string;
}

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*$/u;
const PROSE = /^\.(?:md[cx]?|markdown|\w+rules)$/;

/** Starts no process, so that `render` stays quick. */
export function findRoot(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? null : findRoot(dirname(folder));
}

/** Finds a playbook by name, in playbooks/ at the root, or by path. It need not exist yet. */
export function locatePlaybook(cwd: string, playbook = "default"): Location {
  const named = NAME.test(playbook);
  if (!named && (!/[./\\]/.test(playbook) || /\p{Cc}|[./\\]$/u.test(playbook))) {
    const hint = "Give a name such as `backend`, or a file's path.";
    throw new AceError("usage", `${JSON.stringify(playbook)} cannot be a playbook. ${hint}`);
  }
  const here = realPath(resolve(cwd));
  const home = findRoot(here);
  const given = named ? join(home ?? here, "playbooks", `${playbook}.md`) : resolve(here, playbook);
  const file = realPath(given);
  const found =
    named || (home && file !== given && passesThrough(home, given))
      ? home
      : findRoot(dirname(file));
  const root = found ?? here;
  const path = relative(root, file).split(sep).join("/");
  if (found) refuseIfAstray(root, given, file);
  const { name, rejectedPath } = namesFor(path);
  return { root, inRepository: found !== null, name, path, rejectedPath, file };
}

/** What follows from a playbook's path alone. */
export function namesFor(path: string): Pick<Location, "name" | "rejectedPath"> {
  const inFolder = /^playbooks\/(.+)\.md$/.exec(path)?.[1];
  const name = inFolder && NAME.test(inFolder) ? inFolder : path;
  return { name, rejectedPath: `${path.replace(/\.md$/, "")}.rejected.md` };
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** Whether a path enters the work tree, by its own name or by a link from outside. */
function passesThrough(root: string, path: string): boolean {
  const folder = dirname(path);
  return folder !== path && (isInside(root, realPath(folder)) || passesThrough(root, folder));
}

/** The absolute path of a file that ace will write. No link may lead it elsewhere. */
export function writablePath(root: string, path: string): string {
  const file = join(root, path);
  if (realPath(file) !== file) {
    throw new AceError(
      "unsafe-path",
      `${path} is behind a symbolic link, so ace will not write it.`,
    );
  }
  return file;
}

/** Follows the links in a path that the user gave, if it is in the work tree. */
export function confinedPath(root: string, given: string): string {
  const file = realPath(given);
  if (passesThrough(root, given)) refuseIfAstray(root, given, file);
  return file;
}

/** Links come with a clone. None may lead out of it, or to a file such as `.env` or a script. */
function refuseIfAstray(root: string, given: string, file: string): void {
  const way = relative(root, file);
  const refusal = (why: string): AceError =>
    new AceError(
      "unsafe-path",
      `${given} ${why}, so ace will not use it. If you mean that file, name it by its own path.`,
    );
  if (!isInside(root, file) || /(^|[\\/])\.git([\\/]|$)/i.test(way))
    throw refusal("leads out of the work tree");
  if (!isAlike(given, file) || /\p{Cc}/u.test(way))
    throw refusal(`is a link to ${JSON.stringify(way)}, which is another kind of file`);
}

/** Agents' instruction files have many names, such as `.goosehints`, and are often linked. */
function isAlike(link: string, target: string): boolean {
  const kindOf = (path: string): string => (extname(path) || basename(path)).toLowerCase();
  const [from, to] = [kindOf(link), kindOf(target)];
  return from === to || (PROSE.test(to) && (PROSE.test(from) || extname(link) === ""));
}
