import { readFileSync, writeFileSync } from "node:fs";
import type { Bullet } from "../playbook/bullet.js";
import { render } from "../render/render.js";
import { locatePlaybook } from "../store/location.js";
import { withTemporaryFile } from "../system/exit-cleanup.js";
import { readIfPresent } from "../system/files.js";

/** The playbook's name. A user may set `ACE_PLAYBOOK_FILE` too, so that alone tells nothing. */
export const ON_TRIAL = "ACE_ON_TRIAL";

/** What eval, train or bisect gives an agent in place of the playbook. */
export interface Trial {
  text: string;
  /** What the text was rendered from, for an agent that asks for a part. A baseline has none. */
  source?: { bullets: readonly Bullet[]; margin: number };
}

export function trialOf(all: readonly Bullet[], { margin }: { margin: number }): Required<Trial> {
  const { text, shown } = render(all, { margin });
  return { text, source: { bullets: shown, margin } };
}

/** `use` gets the variables that tell a program, and any ace that it runs, of the trial. */
export function withPlaybookOnTrial<Result>(
  name: string,
  { text, source }: Trial,
  use: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  return withTemporaryFile("playbook.md", text, (path) => {
    if (source) writeFileSync(`${path}.json`, JSON.stringify(source));
    return use({ ACE_PLAYBOOK_FILE: path, [ON_TRIAL]: name });
  });
}

/** If eval, train or bisect started this process, what they are trying for this playbook. */
export function playbookOnTrial(
  env: NodeJS.ProcessEnv,
  { cwd, playbook }: { cwd: string; playbook?: string },
): Trial | null {
  const { [ON_TRIAL]: name, ACE_PLAYBOOK_FILE: file } = env;
  if (!name || !file || (playbook && locatePlaybook(cwd, playbook).name !== name)) return null;
  const source = readIfPresent(`${file}.json`)?.toString();
  return { text: readFileSync(file, "utf8"), source: source && JSON.parse(source) };
}
