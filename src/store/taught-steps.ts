import { localPath } from "../git/repository.js";
import { shortHash } from "../text/hash.js";
import { RotatingLines } from "./rotating-lines.js";
import type { Store } from "./store.js";

/** A hash for every step that has taught would swell the trailers, so this clone keeps them. */
export function taughtSteps<Entry extends object>({ repo, name }: Store): RotatingLines<Entry> {
  const path = localPath(repo, "cache", `steps-${shortHash(name)}`);
  return new RotatingLines(path, { bytes: 2 * 1024 * 1024 });
}
