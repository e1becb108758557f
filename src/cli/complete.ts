import { dirname } from "node:path";
import type { Argv, FallbackCompletionFunction } from "yargs";
import { locatePlaybook } from "../store/location.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import { listIfPresent } from "../system/files.js";
import { clip, oneLine } from "../text/plain.js";

const TAKE_AN_ID = ["show", "edit", "vote", "revert"];
const isPlaybookOption = (word = ""): boolean => word === "-p" || word === "--playbook";

/** Has yargs print what could stand in place of the last word. For zsh, each has a description. */
export function addCompletion(program: Argv, words: readonly string[]): void {
  const wantsOption = words.at(-1)?.startsWith("-");
  // yargs offers options where a file's name is due, and one-letter ones with two dashes. Nobody
  // types the merge driver's name.
  const fits = (offer: string): boolean =>
    wantsOption ? !/^--.(:|$)/.test(offer) : !/^(?:-|merge-driver\b)/.test(offer);
  const complete: FallbackCompletionFunction = (_current, _parsed, askYargs, done) => {
    const own = wantsOption ? null : ownOffers(words);
    if (own) done(own);
    else askYargs((_, offers = []) => done(offers.filter(fits)));
  };
  program.completion("completion-script", false, complete);
}

function ownOffers(words: readonly string[]): string[] | null {
  if (isPlaybookOption(words.at(-2))) return playbookNames();
  const namesPlaybook = (at: number): boolean => isPlaybookOption(words[at - 1]);
  const operands = words.filter((word, at) => !word.startsWith("-") && !namesPlaybook(at));
  return TAKE_AN_ID.includes(words[0] ?? "") && operands.length === 2
    ? bulletIds(words.find((_, at) => namesPlaybook(at)))
    : null;
}

function playbookNames(): string[] {
  const files = listIfPresent(dirname(locatePlaybook(process.cwd()).file));
  // A file's name comes with the clone, and the shell would put it on the command line unquoted.
  return files.flatMap((file) => /^[\p{L}\p{M}\p{N}_-]+(?=\.md$)/u.exec(file) ?? []);
}

function bulletIds(playbook: string | undefined): string[] {
  const { file, path } = locatePlaybook(process.cwd(), playbook);
  return (readPlaybookFile(file, path)?.bullets ?? []).map(({ id, text }) =>
    process.env.SHELL === "zsh" ? `${id}:${clip(oneLine(text), 60)}` : id,
  );
}
