import { join } from "node:path";
import { unbroken } from "../system/safe-stop.js";
import { runGitLocking } from "./abandoned-locks.js";
import { outputOf, type Repository } from "./repository.js";

/** In this clone's own config. */
export async function writeSetting(repo: Repository, name: string, value: string): Promise<void> {
  const args = ["config", "--local", name, value];
  const locks = [join(repo.commonDir, "config.lock")];
  outputOf(args, await unbroken(() => runGitLocking(repo, args, locks)));
}
