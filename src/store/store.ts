import { loadConfig } from "../config/load.js";
import type { Config } from "../config/schema.js";
import { AceError } from "../errors.js";
import { findRepository, type Repository } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { hint } from "../system/hint.js";
import { type Location, locatePlaybook } from "./location.js";
import { refuseMisspelt } from "./new-playbook.js";

export interface StoreOptions {
  cwd: string;
  /** A name or a path. */
  playbook?: string;
  /** The user asked for a playbook of this very name, so it is not taken for a misspelling. */
  mayBeNew?: boolean;
  /** Told of what a person should know, but that does not stop the job. */
  warn: (message: string) => void;
  /** Told of all that a push is about to publish, and again if the push is tried again. */
  beforePush?: (to: string, ops: readonly Op[]) => Promise<void>;
}

/** One playbook in one repository. */
export interface Store extends Location {
  repo: Repository;
  config: Config;
  mayBeNew?: boolean;
  warn: StoreOptions["warn"];
  beforePush?: StoreOptions["beforePush"];
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const { cwd, playbook, mayBeNew, warn, beforePush } = options;
  const location = locatePlaybook(cwd, playbook);
  const repo = location.inRepository ? await findRepository(location.root) : null;
  if (!repo || repo.root !== location.root) {
    const place = playbook && location.name !== playbook ? location.file : cwd;
    throw new AceError(
      "no-repository",
      `${place} is not in a Git repository. Run ${hint("init", { playbook })} to make one.`,
    );
  }
  const config = await loadConfig(repo.root);
  const store = { ...location, repo, config, mayBeNew, warn, beforePush };
  await refuseMisspelt(store);
  return store;
}
