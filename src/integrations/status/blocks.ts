import { resolveCommit } from "../../git/refs.js";
import { findRemote } from "../../git/remote.js";
import { git } from "../../git/repository.js";
import { hasConflict } from "../../render/block-content.js";
import type { BlockFile } from "../../render/block-file.js";
import { blockMarkers } from "../../render/managed-block.js";
import { filesAt } from "../../store/committed-blocks.js";
import { readPlaybookFile } from "../../store/playbook-file.js";
import type { Store } from "../../store/store.js";
import { workTreeBlocks } from "../../store/work-tree-blocks.js";
import { readIfPresent } from "../../system/files.js";
import { textIn } from "../../text/encoding.js";
import type { Finding } from "../../workflows/check.js";

export interface BlockState {
  /** From the root. */
  file: string;
  /**
   * One that is `frozen` gains no lessons, as it was made with --rev or by an earlier release. One
   * that is `unknown` cannot be compared with its playbook, which has conflict markers.
   */
  state: "current" | "outdated" | "frozen" | "damaged" | "conflicted" | "unknown";
  /** How many bullets it holds. */
  bullets: number;
  /** What is still to be committed: the block is `new` to Git, or has `changed`. Null if Git ignores the file. */
  uncommitted: "new" | "changed" | null;
  /** Whether the next --pr would bring the committed block up to date by itself. */
  mendedByRequest: boolean;
}

export interface BlocksStatus {
  blocks: BlockState[];
  /** Whether the playbook has uncommitted edits, which its blocks must be committed with. */
  isEdited: boolean;
}

export async function blocksStatus(store: Store, findings: Finding[]): Promise<BlocksStatus> {
  const { bullets = [], problems = [] } = readPlaybookFile(store.file, store.path) ?? {};
  const { files, faults } = await workTreeBlocks(store, bullets);
  const paths = files.map(({ path }) => path);
  const head = await resolveCommit(store.repo, "HEAD");
  const committed = await filesAt(store, head, [store.path, ...paths]);
  const isEdited = plain(readIfPresent(store.file)) !== plain(committed.get(store.path));
  const committable = await notIgnored(store, paths);
  const hasRemote = (await findRemote(store.repo)) !== null;

  const stateOf = ({ path, original, followsPlaybook }: BlockFile): BlockState["state"] => {
    if (hasConflict(inside(original, store) ?? "")) return "conflicted";
    if (problems.some(({ kind }) => kind === "conflict-marker")) return "unknown";
    const isOutdated = findings.some(
      ({ kind, level, file }) => kind === "block" && level === "error" && file === path,
    );
    return isOutdated ? "outdated" : followsPlaybook ? "current" : "frozen";
  };
  const states = files.map((file): BlockState => {
    const { path, original, found } = file;
    const [state, was] = [stateOf(file), inside(plain(committed.get(path)), store)];
    const change = was === undefined ? "new" : was === inside(original, store) ? null : "changed";
    // A request starts from what is committed, so it has neither new options nor typed text.
    const isOnlyStale =
      !isEdited &&
      found.note !== undefined &&
      was?.includes(found.note) === true &&
      found.typed.length === 0 &&
      state === (change ? "current" : "outdated");
    return {
      file: path,
      state,
      bullets: found.items.length,
      uncommitted: committable.has(path) ? change : null,
      mendedByRequest: hasRemote && isOnlyStale,
    };
  });
  const damaged = [...faults.keys()].map(
    (file): BlockState => ({
      file,
      state: "damaged",
      bullets: 0,
      uncommitted: null,
      mendedByRequest: false,
    }),
  );
  return { blocks: [...states, ...damaged], isEdited };
}

function plain(bytes: Buffer | null | undefined): string {
  return bytes ? textIn(bytes).replaceAll("\r\n", "\n") : "";
}

/** Unlike `blockIn`, it takes a commit's text whose markers are damaged. */
function inside(text: string, { name }: Store): string | undefined {
  const [begin, end] = blockMarkers(name);
  return text.replaceAll("\r\n", "\n").split(`${begin}\n`)[1]?.split(end)[0];
}

async function notIgnored({ repo }: Store, paths: readonly string[]): Promise<Set<string>> {
  const within = paths.filter((path) => !/^(?:\.\.\/|\w:)/.test(path));
  if (within.length === 0) return new Set();
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...within];
  return new Set((await git(repo, args)).split("\0"));
}
