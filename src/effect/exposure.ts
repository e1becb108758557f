import type { ObservedRun } from "../learn/observe/observation.js";
import { indexBy } from "../lists.js";
import type { Bullet } from "../playbook/bullet.js";
import { forInstructionFile } from "../render/inert.js";
import { itemsIn } from "../render/managed-block.js";
import { renderBullet } from "../render/render.js";
import { type BlockVersion, blocksAt } from "../store/block-history.js";
import { shortHash } from "../text/hash.js";
import { withoutStatedScope } from "../text/rendered.js";

/** Knows which runs had a bullet. Being in the playbook is not enough. */
export class Exposure {
  private readonly byId: Map<string, ObservedRun[]>;
  private readonly byBlock = new Map<BlockVersion, ObservedRun[]>();

  constructor(runs: readonly ObservedRun[], blocks: readonly (readonly BlockVersion[])[]) {
    this.byId = indexBy(runs, ({ shown = [], used = [] }) => [...shown, ...used]);
    for (const run of runs)
      for (const block of blocksAt(blocks, run.time))
        if (!this.byBlock.get(block)?.push(run)) this.byBlock.set(block, [run]);
  }

  /** `ids` are a bullet's own and those of the bullets that were merged into it. */
  runsWith(ids: readonly string[]): Set<ObservedRun> {
    // The record has only a hash of an id that was cited.
    const named = ids.flatMap((id) => [id, shortHash(id)]);
    return new Set([
      ...named.flatMap((name) => this.byId.get(name) ?? []),
      ...[...this.byBlock].flatMap(([block, runs]) =>
        ids.some((id) => block.words.has(id)) ? runs : [],
      ),
    ]);
  }

  /** Tells whether a run had a bullet's words from before it was reworded, as a stale block gives them. */
  hadOldWords(bullet: Bullet, reworded?: string): (run: ObservedRun) => boolean {
    if (!reworded) return () => false;
    const changed = Date.parse(reworded);
    const current = [false, true].map(
      (isSkill) =>
        itemsIn(forInstructionFile(renderBullet({ ...bullet, flags: [] }), isSkill))[0]?.[1],
    );
    const stale = new Set(
      [...this.byBlock].flatMap(([{ words }, runs]) =>
        words.has(bullet.id) && !current.includes(withoutStatedScope(words.get(bullet.id) ?? ""))
          ? runs
          : [],
      ),
    );
    return (run) => Date.parse(run.time ?? "") < changed || stale.has(run);
  }
}
