import { readFilesAt } from "../git/read-objects.js";
import { Draft } from "../playbook/draft.js";
import { isFingerprintText } from "../playbook/fingerprinted.js";
import { defused } from "../text/defuse.js";
import { encodeLike } from "../text/encoding.js";
import { namesFor } from "./location.js";
import { withVersions } from "./past-versions.js";
import { playbookFromBytes } from "./playbook-file.js";
import { fingerprintedEntry } from "./rejection-entry.js";
import type { Store } from "./store.js";
import type { Transaction } from "./transaction.js";

/**
 * A rename of the playbook may leave its rejected file behind. This takes out of such a file each
 * text that the present one withholds, and gives a line for each file that it changed.
 */
export async function clearLeftBehind(store: Store, transaction: Transaction): Promise<string[]> {
  const { base, rejected } = transaction;
  const paths = new Set(base.history.renames.map(({ from }) => namesFor(from).rejectedPath));
  paths.delete(store.rejectedPath);
  const told: string[] = [];
  const versions = withVersions(store, [...paths], (path) => [`${base.tip}:${path}`]);
  for await (const [path, entries = []] of versions) {
    const spelled = entries.filter(
      ({ id, text }) =>
        !isFingerprintText(text) && isFingerprintText(rejected.draft.get(id)?.text ?? ""),
    );
    if (spelled.length === 0) continue;
    const [bytes = null] = await readFilesAt(store.repo, base.tip, [path]);
    const draft = new Draft(playbookFromBytes(bytes, path));
    for (const entry of spelled) draft.replace(fingerprintedEntry(entry));
    const files = new Map([[path, encodeLike(draft.toString(), bytes)]]);
    await transaction.commitFiles(files, messageFor(path));
    told.push(`A rename left ${path} behind, with text that is withheld. That is now put right.`);
  }
  return told;
}

function messageFor(path: string): string {
  return `Take withheld text out of ${defused(path)}

A rename of the playbook left this file behind.
`;
}
