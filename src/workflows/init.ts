import { writable } from "../branches/target.js";
import { createRepository } from "../git/repository.js";
import { locatePlaybook } from "../store/location.js";
import { type Setup, setUp } from "../store/setup.js";
import { openStore, type StoreOptions } from "../store/store.js";
import { hint, hintOptions } from "../system/hint.js";
import { isFromNpx } from "../system/own-paths.js";

export interface InitReport extends Setup {
  playbook: string;
  createdRepository: boolean;
}

export async function init(options: StoreOptions & { dryRun?: boolean }): Promise<InitReport> {
  const { inRepository, path } = locatePlaybook(options.cwd, options.playbook);
  const createdRepository = !inRepository && !locatePlaybook(options.cwd).inRepository;
  if (createdRepository) {
    const setup = { files: [path], commit: null, registeredDriver: true };
    if (options.dryRun) return { playbook: path, createdRepository, ...setup };
    await createRepository(options.cwd);
  }
  const store = await openStore({ ...options, mayBeNew: true });
  const destination = await writable(store, options);
  if (isFromNpx())
    store.warn(
      `This ace is in npx's cache. Once npm clears that, Git merges the playbook by line. Install ace, and run ${hint("init", hintOptions(store))} again.`,
    );
  return { playbook: store.path, createdRepository, ...(await setUp(store, destination)) };
}
