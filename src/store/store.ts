import { loadConfig } from "../config/load.js";
import type { Config } from "../config/schema.js";
import { AceError } from "../errors.js";
import { findRepository, type Repository } from "../git/repository.js";
import { type Location, locatePlaybook } from "./location.js";

export interface StoreOptions {
  cwd: string;
  /** A name or a path. */
  playbook?: string;
  /** Told of what a person should know, but that does not stop the job. */
  warn: (message: string) => void;
}

/** One playbook in one repository. */
export interface Store extends Location {
  repo: Repository;
  config: Config;
  warn: StoreOptions["warn"];
}

export async function openStore({ cwd, playbook, warn }: StoreOptions): Promise<Store> {
  const location = locatePlaybook(cwd, playbook);
  const repo = location.inRepository ? await findRepository(location.root) : null;
  if (!repo || repo.root !== location.root) {
    const place = playbook && location.name !== playbook ? location.file : cwd;
    throw new AceError(
      "no-repository",
      `${place} is not in a Git repository. Run \`ace init\` to make one.`,
    );
  }
  return { ...location, repo, config: await loadConfig(repo.root), warn };
}
