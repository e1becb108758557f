import { identity } from "../git/identity.js";
import { withSignoffsOf } from "../git/signoff.js";
import { TreeEditor } from "../git/tree.js";
import type { ObjectWriter } from "../git/write-objects.js";
import { LIMITS, overSize } from "../limits.js";
import { type Applied, applyOps, survivorOf } from "../playbook/apply.js";
import { Authorship } from "../playbook/authorship.js";
import { DEFAULT_MARGIN, whyHidden } from "../playbook/bullet.js";
import { DELTA_VERSION, type Delta, type Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { updateOp } from "../playbook/ops.js";
import {
  EMPTY_PLAYBOOK,
  type ParsedPlaybook,
  parsePlaybook,
  writePlaybook,
} from "../playbook/parse.js";
import { encode } from "../text/encoding.js";
import { randomId } from "../text/hash.js";
import {
  ATTRIBUTES,
  CommittedBlocks,
  type PlainCommit,
  type WantedBlocks,
} from "./committed-blocks.js";
import { deltasIn, survivorsIn } from "./history.js";
import { keepLocalBullets } from "./local-bullets.js";
import { commitMessage } from "./message.js";
import { RejectedFile, type RejectOptions } from "./rejected-file.js";
import { SensitiveBullets } from "./sensitive-bullets.js";
import { missingFiles, setupMessage } from "./setup-files.js";
import type { Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";

/** Commits built on top of a snapshot. Nobody sees them until `land` moves the branch. */
export class Transaction {
  draft: Draft;
  readonly rejected: RejectedFile;
  readonly survivors: Map<string, string>;
  /** The files that the commits so far have written. */
  readonly paths = new Set<string>();
  tip: string | null;
  commits = 0;
  /** Fields that each delta is given as it is applied. */
  marks: Pick<Delta, "unreviewed"> = {};
  /** For a replay, and set before its first commit. */
  wantedBlocks: WantedBlocks = new Map();
  private readonly deltaIds: Set<string | undefined>;
  private readonly applied: Delta[] = [];
  private readonly told: string[] = [];
  private staged: Delta[] = [];
  private result: Snapshot | undefined;
  private tree: TreeEditor | undefined;
  private blocks: CommittedBlocks | undefined;
  private areBlocksReady = false;
  /** The text of the playbook and of the rejected file at `tip`. */
  private committed: string[];

  /** With no writer it is a dry run: deltas apply in memory, and nothing is written. */
  constructor(
    private readonly store: Store,
    readonly base: Snapshot,
    private readonly writer: (() => Promise<ObjectWriter>) | null,
  ) {
    this.tip = base.tip;
    this.draft = new Draft(base.playbook);
    this.rejected = new RejectedFile(base, new SensitiveBullets(store.config.redact));
    this.survivors = survivorsIn(base.history.changes);
    this.deltaIds = new Set(base.history.changes.map(({ delta }) => delta?.id));
    this.committed = [base.playbook, base.rejected].map(writePlaybook);
  }

  /** A bullet whose harmful votes lead by this much is not rendered. */
  get margin(): number {
    return this.store.config.margin ?? DEFAULT_MARGIN;
  }

  /** A delta for this playbook that no other clone could make by itself, and so has a random id. */
  newDelta(kind: string, ops: Op[], more: Partial<Delta> = {}): Delta {
    return { v: DELTA_VERSION, id: randomId(), playbook: this.store.name, kind, ...more, ops };
  }

  /** Applies a delta, to go into the next commit. One that has already landed counts once. */
  apply(delta: Delta, options: RejectOptions = {}): Applied {
    if (this.deltaIds.has(delta.id)) return { applied: [], refused: [] };
    const { recorded, ...result } = this.rejected.follow(
      delta,
      this.applyOps(delta),
      this.draft,
      options,
    );
    if (result.applied.length > 0 || this.rejected.hasUnsigned()) {
      const landed = { ...delta, ...this.marks, ...recorded };
      this.staged.push(landed);
      this.applied.push(landed);
      this.deltaIds.add(delta.id);
      for (const [gone, survivor] of survivorsIn([landed])) this.survivors.set(gone, survivor);
    }
    return result;
  }

  /** Whatever brings ace's votes to hide a person's bullet, it stays in the prompt as `contested`. */
  private applyOps(delta: Delta): Applied {
    const { draft, survivors, base, margin } = this;
    const shown = delta.ops
      .flatMap(({ id }) => survivorOf(draft, id, survivors) ?? [])
      .filter((bullet) => !whyHidden(bullet, margin));
    const result = applyOps(draft, delta.ops, survivors);
    const hidden = [...new Set(shown.map(({ id }) => id))]
      .flatMap((id) => draft.get(id) ?? [])
      .filter((bullet) => whyHidden(bullet, margin) === "harmful");
    if (hidden.length === 0) return result;
    const authorship = new Authorship([
      ...deltasIn(base.history),
      ...this.applied,
      { ...delta, ops: result.applied },
    ]);
    const flagging = hidden
      .filter((bullet) => authorship.isOverruled(bullet, margin))
      .flatMap(
        (bullet) => updateOp(bullet, { ...bullet, flags: [...bullet.flags, "contested"] }) ?? [],
      );
    return { ...result, applied: [...result.applied, ...applyOps(draft, flagging).applied] };
  }

  /** For a dry run that is over: what the branch would hold. No commit has that, so it has no tip. */
  outcome(): Snapshot {
    const { base, applied, draft, rejected } = this;
    if (applied.length === 0) return base;
    const unwritten = { commit: "", author: "", date: "", subject: "" };
    const changes = applied.map(({ ops, ...delta }) => ({ ...unwritten, delta, ops }));
    this.result ??= {
      ...base,
      tip: null,
      playbook: parsePlaybook(draft.toString()),
      rejected: parsePlaybook(rejected.toString()),
      history: { ...base.history, changes: [...base.history.changes, ...changes] },
    };
    return this.result;
  }

  /** For a person's own edit, which no op describes. */
  rewrite(playbook: ParsedPlaybook): void {
    this.draft = new Draft(playbook);
  }

  /**
   * Commits what was applied since the last commit. Null if there is nothing, or on a dry run.
   * A commit that is being replayed gives its `author`, and its `message` if it had no delta.
   * With deltas it gives its `original` message, whose sign-offs are kept.
   */
  async commit({
    author,
    message,
    original = "",
  }: {
    author?: string;
    message?: string;
    original?: string;
  } = {}): Promise<string | null> {
    const { store } = this;
    const deltas = this.staged.splice(0);
    if (deltas.length === 0 && message === undefined) return null;
    if (this.rejected.hasUnsigned())
      this.rejected.sign(author ?? (await identity(store.repo, "AUTHOR")));
    if (this.writer) keepLocalBullets(store.repo, this.rejected.withheld.splice(0));
    const texts = [this.draft.toString(), this.rejected.toString()];
    const files = new Map<string, Buffer>();
    [store.path, store.rejectedPath].forEach((path, at) => {
      if (texts[at] === this.committed[at]) return;
      const bytes = encode(texts[at] ?? "", at === 0 ? this.base.encoding : "utf-8");
      if (bytes.length > LIMITS.playbookBytes) throw overSize(path, LIMITS.playbookBytes);
      files.set(path, bytes);
    });
    this.committed = texts;
    if (files.size === 0) return null;
    if (!this.base.exists && !this.paths.has(store.path))
      await this.setUp(async () => Buffer.from(EMPTY_PLAYBOOK));
    if (files.has(store.path) && this.writer) {
      const blocks = await this.readyBlocks();
      for (const [path, bytes] of blocks.following(() => this.draft.bullets()))
        files.set(path, bytes);
    }
    return this.commitFiles(
      files,
      message ?? withSignoffsOf(original, commitMessage(deltas)),
      author,
    );
  }

  /** For a landing with no delta, which mends only a block that tells an agent something wrong. */
  async mendBlocks(): Promise<void> {
    if (this.areBlocksReady || !this.writer) return;
    const blocks = await this.openBlocks();
    await this.commitPlain(blocks.isStale() ? blocks.mending() : null);
  }

  /** What the user should hear, if the commits land. */
  get notices(): string[] {
    return [...this.told, ...(this.blocks?.notices ?? [])];
  }

  tell(notice: string): void {
    this.told.push(notice);
  }

  private async openBlocks(): Promise<CommittedBlocks> {
    this.blocks ??= await CommittedBlocks.open(this.store, this.base, this.wantedBlocks);
    return this.blocks;
  }

  private async readyBlocks(): Promise<CommittedBlocks> {
    const blocks = await this.openBlocks();
    if (!this.areBlocksReady) {
      this.areBlocksReady = true;
      await this.commitPlain(await blocks.attributes());
      await this.commitPlain(blocks.mending());
    }
    return blocks;
  }

  private async commitPlain(commit: PlainCommit | null): Promise<void> {
    if (commit) await this.commitFiles(commit.files, commit.message);
  }

  /** Commits whatever the branch lacks of the playbook and the lines that protect it. */
  async setUp(
    firstVersion: () => Promise<Buffer>,
  ): Promise<{ files: string[]; commit: string | null }> {
    const files = await missingFiles(this.store, this.base.tip, firstVersion);
    const message = setupMessage(this.store, [...files.keys()]);
    const commit = files.size > 0 ? await this.commitFiles(files, message) : null;
    return { files: [...files.keys()], commit };
  }

  /** For a file of ace's that no delta describes. */
  async commitFiles(
    files: ReadonlyMap<string, Buffer>,
    message: string,
    author?: string,
  ): Promise<string | null> {
    if (!this.writer) return null;
    const writer = await this.writer();
    // ace's other files stand at the root or beside a path that the playbook has had.
    const earlier = this.base.history.renames.map(({ from }) => from);
    const paths = [this.store.path, ...earlier, ...(await this.openBlocks()).paths];
    this.tree ??= await TreeEditor.open(this.store.repo, this.base.tip, paths);
    let tree = "";
    for (const [path, bytes] of files) {
      const blob = await writer.object("blob", bytes);
      // `git fsck` reads this file even from a tree that a kill has left unused.
      if (path.endsWith(ATTRIBUTES)) await writer.flush();
      tree = await this.tree.write(path, blob, writer.object);
      this.paths.add(path);
    }
    this.tip = await writer.commit({ tree, parent: this.tip, message, author });
    this.commits++;
    return this.tip;
  }
}
