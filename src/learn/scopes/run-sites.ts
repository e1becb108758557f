import { asObject, parseIfJson } from "../../text/json.js";
import { type ToolStep, type Trajectory, worked } from "../../trajectory/trajectory.js";
import { bareCommandsOf, isReader, isShellWord } from "../observe/commands.js";
import { type Diagnosis, diagnose } from "../observe/failed-call.js";
import type { Passage } from "../quotes.js";
import { programOf, type ShellCommand } from "../rules/shell.js";
import { type Packages, ROOT, resolved } from "./packages.js";
import { joinedSite, type Site } from "./site.js";

/** These do the same in every package. */
const GENERAL_PROGRAM =
  /^(?:git|gh|glab|curl|wget|ssh|scp|rsync|sudo|brew|apt|apt-get|docker|kubectl|tmux|cp|mv|rm|ln|chmod|tar|zip|unzip|ps|kill|pkill|lsof|open|timeout|perl|(?:ba|z)?sh)$/;
/** If one of these is missing, it is the machine that lacks it. */
const TOOLCHAIN =
  /^(?:python[\d.]*|pip3?|uvx?|poetry|node|npm|npx|pnpm|yarn|bunx?|deno|go|cargo|java|mvn|gradle|ruby|bundle|php|composer|dotnet|make|just|mise)$/;
const OF_THE_SURROUNDINGS = ["refusal", "guard", "passing", "slip"];

const NAMES_A_FOLDER = /^(?:-C|--(?:prefix|cwd|dir|directory|project|manifest-path))$/;
/** For each program, the words after which a package is named. */
const SELECTORS: Record<string, string[]> = {
  pnpm: ["--filter", "-F"],
  bun: ["--filter", "-F"],
  turbo: ["--filter", "-F"],
  npm: ["--workspace", "-w"],
  yarn: ["workspace"],
  lerna: ["--scope"],
  cargo: ["--package", "-p"],
  uv: ["--package"],
};
const FOR_ALL = /^(?:--recursive|--workspaces?|--workspace-root|workspaces|-ws)$/;
const PATH_ARGUMENT = /path|file|^dir|directory|folder/i;
const PATCHED_FILE = /\*\*\* (?:Add|Update|Delete) File: ([^\n\\"]+)/g;
/** For a log that does not say where it ran, and for a `cd` that cannot be followed. */
const [SOME_CHECKOUT, NOWHERE] = ["/<checkout>", "/<unknown>"];
const MOST_WORDS = 200;

/** Finds where in a monorepo the steps of one run took place. */
export class RunSites {
  private readonly start: string;
  private readonly checkout: string;
  private afterLeaving: ReadonlySet<ToolStep> | undefined;

  constructor(
    private readonly trajectory: Trajectory,
    private readonly packages: Packages,
  ) {
    this.start = resolved(SOME_CHECKOUT, trajectory.cwd ?? ".");
    this.checkout = packages.checkoutOf(this.start);
  }

  /** For a lesson and the passages that hold its quote. The agent's own words show no place. */
  ofLesson(text: string, sources: readonly Passage[]): Site | undefined {
    // What a person says is seldom meant only for the folder that the run was in.
    if (sources.some(({ byUser, isFeedback }) => byUser || isFeedback))
      return { folders: [this.packageOf(this.start)], isSpecific: false };
    const steps = new Set(sources.flatMap(({ step }) => (step?.type === "tool" ? step : [])));
    const site = joinedSite([...steps].map((step) => this.ofCall(step)));
    if (!site) return undefined;
    const named = (text.match(/[\w@.-]+(?:\/[\w@.-]+)*\/?/g) ?? []).flatMap(
      (word) => (word.includes("/") && this.packages.holding(word.replace(/^\.\/|\.$/g, ""))) || [],
    );
    const namesAnother = named.some((folder) => !site.folders.includes(folder));
    return { ...site, isSpecific: site.isSpecific && !namesAnother };
  }

  ofCall(step: ToolStep): Site {
    const failure = diagnose(step);
    const commands = this.withFolders(step);
    if (commands.length === 0) {
      const folders = this.packagesOf(pathsGivenTo(step), this.folderOf(step));
      // An agent's tool fails in the same ways in every package.
      const isSpecific = folders.length > 0 && (worked(step) || isAboutPath(failure));
      return { folders: folders.length > 0 ? folders : [this.packageOf(this.start)], isSpecific };
    }
    const failed = commands.filter(([command]) => command === failure?.command);
    const doing = commands.filter(([command]) => !isShellWord(command) && !onlyFilters(command));
    const telling = [failed, doing].find(({ length }) => length > 0) ?? commands;
    const sites = telling.map(([command, folder]) => this.ofCommand(command, folder, failure));
    const { folders = [ROOT], isSpecific = false } = joinedSite(sites) ?? {};
    return { folders, isSpecific: isSpecific && !step.unfinished };
  }

  private ofCommand(command: ShellCommand, from: string, failure?: Diagnosis): Site {
    const words = command.words.slice(0, MOST_WORDS).flatMap(plainWords);
    const chosen = this.foldersChosenBy(words, from);
    const operands = words.filter(
      (word, at) =>
        at > 0 &&
        !takesFolder(words, at - 1) &&
        (/\/|^\.\.?$|^[\w-]+\.[a-z]{1,5}$/.test(word) || this.packages.has(word)),
    );
    const own = chosen.map((folder) => this.packageOf(folder));
    const named = this.packagesOf(operands, chosen[0] ?? from);
    const isAtRoot = own.every((folder) => folder === ROOT);
    const folders = [...new Set(isAtRoot && named.length > 0 ? named : [...own, ...named])];
    // A missing program or a wrong flag has nothing to do with the files that it was given.
    const ignoresFiles =
      failure?.word !== undefined &&
      words.includes(failure.word) &&
      /missing|form/.test(failure.cause);
    const isOfFlag =
      failure?.word?.startsWith("-") && takesFolder(words, words.indexOf(failure.word));
    const isGeneral = isOfEveryPackage(command, failure) || (isAtRoot && ignoresFiles) || isOfFlag;
    return { folders, isSpecific: !isGeneral };
  }

  /** The folders that flags such as `--filter` and `-C` send a command to, or else its own. */
  private foldersChosenBy(words: readonly string[], from: string): string[] {
    const chosen = words.flatMap((word, at) => {
      const value = words[at + 1] ?? "";
      if (selectorsOf(words).includes(word)) {
        const folder = this.packages.named(value);
        if (folder) return resolved(this.checkout, folder);
        return /^[\w.][\w./-]*\/[\w-]+$|^\.\/[\w-]+$/.test(value) ? resolved(from, value) : NOWHERE;
      }
      if (takesFolder(words, at)) return resolved(from, value);
      const isForAll = FOR_ALL.test(word) || (words[0] === "pnpm" && /^-[rw]$/.test(word));
      return isForAll && selectorsOf(words).length > 0 ? NOWHERE : [];
    });
    return chosen.length > 0 ? chosen : [from];
  }

  /** Each of a step's commands, with the folder that it ran in. A `cd` has the one that it went to. */
  private withFolders(step: ToolStep, from = this.folderOf(step)): [ShellCommand, string][] {
    let folder = from;
    return bareCommandsOf(step).map((command) => {
      const [program, to = "-"] = command.words.flatMap(plainWords).filter((word) => word !== "--");
      if (program === "popd") folder = NOWHERE;
      else if (program === "cd" || program === "pushd")
        folder = /^-|[$`*]/.test(to) ? NOWHERE : resolved(folder, to);
      const placed: [ShellCommand, string] = [command, folder];
      // A subshell has ended, and its `cd` with it.
      if (/^[^("']*\)$/.test(command.words.at(-1) ?? "")) folder = from;
      return placed;
    });
  }

  /** Some agents' shells stay where a `cd` left them, and not every log says so. */
  private folderOf(step: ToolStep): string {
    if (step.cwd) return resolved(this.start, step.cwd);
    const home = this.packageOf(this.start);
    if (home === ROOT) return this.start;
    if (!this.afterLeaving) {
      const calls = this.trajectory.steps.filter((each) => each.type === "tool");
      const left = calls.findIndex((call) =>
        this.withFolders(call, this.start).some(([, folder]) => this.packageOf(folder) !== home),
      );
      this.afterLeaving = new Set(left < 0 ? [] : calls.slice(left + 1));
    }
    return this.afterLeaving.has(step) ? NOWHERE : this.start;
  }

  private packageOf(folder: string): string {
    return this.packages.at(folder, this.checkout) ?? ROOT;
  }

  /** Paths outside the repository, such as a temporary file's, say nothing. */
  private packagesOf(paths: readonly string[], folder: string): string[] {
    const at = (path: string) => this.packages.at(resolved(folder, path), this.checkout) ?? [];
    return [...new Set(paths.flatMap(at))];
  }
}

/** Without quotes or a subshell's end, and with `--flag=value` as two words. */
function plainWords(word: string): string[] {
  const plain = word.replace(/^([^("']*)\)+$/, "$1").replace(/["']/g, "");
  return /^(--?[\w-]+)=(.*)$/.exec(plain)?.slice(1) ?? [plain];
}

/** A launcher, as in `npx turbo`, may stand before the program. */
function selectorsOf(words: readonly string[]): string[] {
  return words
    .slice(0, 2)
    .flatMap((word) => (Object.hasOwn(SELECTORS, word) && SELECTORS[word]) || []);
}

function takesFolder(words: readonly string[], at: number): boolean {
  const word = words[at] ?? "";
  // For grep and its like, -C is a count of lines.
  const isCount = /^\d+$/.test(words[at + 1] ?? "");
  return (NAMES_A_FOLDER.test(word) && !isCount) || selectorsOf(words).includes(word);
}

/** Such as the `tail` at the end of a pipe. */
function onlyFilters(command: ShellCommand): boolean {
  return isReader(command) && !command.words.some((word) => /[/.]/.test(word));
}

function isAboutPath(failure: Diagnosis | undefined): boolean {
  return failure?.cause === "folder" || failure?.cause === "no-file";
}

function isOfEveryPackage(command: ShellCommand, failure: Diagnosis | undefined): boolean {
  const program = programOf(command);
  if (GENERAL_PROGRAM.test(program) || isShellWord(command)) return true;
  if (!failure) return false;
  if (failure.known) return failure.known.name !== "heap out of memory";
  if (isReader(command)) return !isAboutPath(failure);
  const isAbsent = failure.cause === "missing" && failure.word === command.words[0];
  return OF_THE_SURROUNDINGS.includes(failure.cause) || (isAbsent && TOOLCHAIN.test(program));
}

function pathsGivenTo({ input }: ToolStep): string[] {
  const named = Object.entries(asObject(parseIfJson(input))).flatMap(([name, value]) =>
    PATH_ARGUMENT.test(name) && !/text|content/i.test(name) ? value : [],
  );
  const patched = [...input.matchAll(PATCHED_FILE)].map(([, path]) => path);
  return [...named, ...patched].filter((path) => typeof path === "string").slice(0, MOST_WORDS);
}
