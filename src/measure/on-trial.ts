import { readFileSync } from "node:fs";
import { locatePlaybook } from "../store/location.js";
import { withTemporaryFile } from "../system/exit-cleanup.js";

/** The playbook's name. A user may set `ACE_PLAYBOOK_FILE` too, so that alone tells nothing. */
export const ON_TRIAL = "ACE_ON_TRIAL";

/**
 * Runs a program's trial of one rendered playbook. `use` gets the variables to give the program.
 */
export function withPlaybookOnTrial<Result>(
  name: string,
  rendered: string,
  use: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  return withTemporaryFile("playbook.md", rendered, (path) =>
    use({ ACE_PLAYBOOK_FILE: path, [ON_TRIAL]: name }),
  );
}

/**
 * If eval, train or bisect started this process, the text that they are trying for this playbook.
 */
export function playbookOnTrial(
  env: NodeJS.ProcessEnv,
  { cwd, playbook }: { cwd: string; playbook?: string },
): string | null {
  const { [ON_TRIAL]: name, ACE_PLAYBOOK_FILE: file } = env;
  if (!name || !file || (playbook && locatePlaybook(cwd, playbook).name !== name)) return null;
  return readFileSync(file, "utf8");
}
