import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../../config/file.js";
import { warnsOf } from "../../effect/covering.js";
import type { GitFolders } from "../../git/folders.js";
import { hashed } from "../../learn/observe/signature.js";
import { readCache, writeCache } from "../../store/cache.js";
import type { Location } from "../../store/location.js";
import { readIfPresent } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";
import type { CallFailure } from "./call-failures.js";

/** A bullet that an agent may be given, in the words that it would get. */
export interface BulletToHand {
  id: string;
  text: string;
  isPinned?: true;
}

/** All that the hook after a call needs, so that it starts no git and parses no playbook. */
export interface FailureIndex {
  bullets: BulletToHand[];
  /** For each hashed signature, the ids of the bullets that stand for it now. */
  signatures: Record<string, string[]>;
  /** The signatures that have a placeholder, which may stand for something that was redacted. */
  withValues: string[];
}

interface SavedIndex extends FailureIndex {
  stamp: string;
  /** Set if the playbook had changes that were not committed. A commit may bring their signatures. */
  head?: string;
}

/** Raise it when an index would come out differently. */
const VERSION = "1";
export const PLACEHOLDER = "<value>";
const ADDRESS = /\w@[\w-]+\.[a-z]/i;

/** The index in the cache, for the playbook as it is at the time of this call. */
export function cachedIndex(repo: GitFolders, location: Location) {
  // Each work tree has its own version of the playbook.
  const name = `failures-${shortHash(location.file)}`;
  const sources = [
    location.file,
    join(location.root, CONFIG_FILE),
    join(repo.commonDir, "shallow"),
  ];
  const stamp = [VERSION, ...sources.map(hashOfFile)].join(" ");
  const head = ["HEAD", "logs/HEAD", "index", "reftable/tables.list"]
    .map((file) => statSync(join(repo.gitDir, file), { throwIfNoEntry: false })?.mtimeMs)
    .join(" ");
  return {
    read(): FailureIndex | undefined {
      const saved = readCache<SavedIndex>(repo, name);
      return saved?.stamp === stamp && (saved.head ?? head) === head ? saved : undefined;
    },
    write(index: FailureIndex, { isCommitted }: { isCommitted: boolean }): void {
      writeCache(repo, name, { ...index, stamp, ...(!isCommitted && { head }) });
    },
  };
}

function hashOfFile(path: string): string {
  // It may be a link to a device, which never ends.
  const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() && readIfPresent(path);
  return bytes ? hash("sha256", bytes) : "none";
}

/** The bullets that this failure gave, and then those that warn of it in other words. */
export function bulletsAbout(
  { names, isSure }: CallFailure,
  { bullets, signatures }: FailureIndex,
): BulletToHand[] {
  const ids = names.flatMap(({ key }) => signatures[hashed(key)] ?? []);
  const given = ids.flatMap((id) => bullets.find((bullet) => bullet.id === id) ?? []);
  // A bullet may also quote what a command prints when it works.
  const errors = names.filter(({ cause }) => isSure || cause !== "other");
  const warning = bullets.filter(({ text }) => errors.some((each) => warnsOf(text, each)));
  return [...new Set([...given, ...warning])];
}

/** Whether the failure might have a bullet's signature once its error is redacted, as a log's is. */
export function mayMatchIfRedacted({ names }: CallFailure, { withValues }: FailureIndex): boolean {
  if (names.some(({ key }) => ADDRESS.test(key))) return true;
  return withValues.some((signature) => {
    const [start = "", ...rest] = signature.split(PLACEHOLDER);
    return names.some(
      ({ key }) => key !== signature && key.startsWith(start) && key.endsWith(rest.at(-1) ?? ""),
    );
  });
}
