import { type Repository, readSetting } from "../git/repository.js";
import { writeSetting } from "../git/write-setting.js";
import { builtFile, shellWord } from "../system/own-paths.js";

const ARGUMENTS = "merge-driver %O %A %B %L";

/**
 * Tries this very ace, then any on PATH, then Git's own line merge. Git runs it with sh everywhere.
 */
function driverCommand(): string {
  const [node, cli] = [process.execPath, builtFile("cli.js")].map((path) =>
    shellWord(path).replaceAll("%", "%%"),
  );
  return [
    `if [ -x ${node} ] && [ -f ${cli} ]; then ${node} ${cli} ${ARGUMENTS};`,
    `elif git-ace --version >/dev/null 2>&1; then git-ace ${ARGUMENTS};`,
    "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; fi",
  ].join(" ");
}

/**
 * A clone does not bring its config along, so each needs this once. False if it was done already.
 */
export async function registerMergeDriver(repo: Repository, dryRun = false): Promise<boolean> {
  const command = driverCommand();
  if ((await readSetting(repo, "merge.ace.driver")) === command) return false;
  // The driver goes first: Git refuses to merge with one that has a name and no command.
  const settings = { driver: command, name: "ace: playbooks, by bullet" };
  for (const [key, value] of dryRun ? [] : Object.entries(settings)) {
    await writeSetting(repo, `merge.ace.${key}`, value);
  }
  return true;
}
