import type { ObservedRun } from "../learn/observe/observation.js";
import type { BlockVersion } from "../store/block-history.js";
import { shortHash } from "../text/hash.js";

/** Knows which runs had a bullet. Being in the playbook is not enough. */
export class Exposure {
  private readonly prompts = new Map<ObservedRun, ReadonlySet<string>[]>();

  constructor(runs: readonly ObservedRun[], blocks: readonly (readonly BlockVersion[])[]) {
    for (const run of runs) {
      const began = Date.parse(run.time ?? "");
      const held = blocks.flatMap((file) => file.findLast(({ time }) => time <= began)?.ids ?? []);
      const own = [...(run.shown ?? []), ...(run.used ?? [])];
      if (own.length + held.length > 0) this.prompts.set(run, [new Set(own), ...held]);
    }
  }

  /** `ids` are a bullet's own and those of the bullets that were merged into it. */
  runsWith(ids: readonly string[]): Set<ObservedRun> {
    // The record has only a hash of an id that was cited.
    const names = [...ids, ...ids.map((id) => shortHash(id))];
    const found = new Set<ObservedRun>();
    for (const [run, prompts] of this.prompts)
      if (prompts.some((prompt) => names.some((name) => prompt.has(name)))) found.add(run);
    return found;
  }
}
