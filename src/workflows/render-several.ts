import { type Bullet, carryWords, whyHidden } from "../playbook/bullet.js";
import { clashingIds, idPrefixOf } from "../playbook/shared-ids.js";
import { isPinned } from "../render/select.js";
import { locatePlaybook } from "../store/location.js";
import type { PromptSource } from "./prompt-source.js";

/**
 * Makes one source of several playbooks, in their order. An id that they use for different bullets
 * gets its playbook's name in front, and a bullet that they share is given once.
 */
export function joinSources(sources: readonly [PromptSource, ...PromptSource[]]): PromptSource {
  const clashing = clashingIds(
    sources.map(({ bullets, earlier }) => [...bullets, ...(earlier?.bullets ?? [])]),
  );
  const idIn = ({ open }: PromptSource, id: string): string =>
    clashing.has(id) ? idPrefixOf(locatePlaybook(open.cwd, open.playbook).name) + id : id;
  const own = new Map<Bullet, { bullet: Bullet; source: PromptSource }>();
  const joined = (bulletsOf: (source: PromptSource) => readonly Bullet[]): Bullet[] => {
    const all: Bullet[] = [];
    const firsts = new Map<string, Bullet>();
    for (const source of sources) {
      for (const bullet of bulletsOf(source).filter((each) => !whyHidden(each, source.margin))) {
        const copy = { ...bullet, id: idIn(source, bullet.id) };
        const first = firsts.get(copy.id);
        if (first && own.get(first)?.source !== source) {
          first.tags = carryWords(first.tags, [], bullet.tags);
          if (isPinned(bullet)) first.flags = carryWords(first.flags, [], ["pinned"]);
          continue;
        }
        firsts.set(copy.id, copy);
        own.set(copy, { bullet, source });
        all.push(copy);
      }
    }
    return all;
  };
  const changedAt = (copy: Bullet): number => {
    const { bullet = copy, source } = own.get(copy) ?? {};
    return source?.earlier?.changedAt(bullet) ?? 0;
  };
  return {
    open: sources[0].open,
    bullets: joined(({ bullets }) => bullets),
    // Each playbook's own margin has been applied.
    margin: Number.POSITIVE_INFINITY,
    text: sources.find(({ text }) => text !== undefined)?.text,
    isOnTrial: sources.some(({ isOnTrial }) => isOnTrial),
    earlier: sources[0].earlier && {
      bullets: joined(({ earlier }) => earlier?.bullets ?? []),
      changedAt,
    },
    async idsInBlocks() {
      const found = await Promise.all(
        sources.map(async (source) =>
          [...(await source.idsInBlocks())].map((id) => idIn(source, id)),
        ),
      );
      return new Set(found.flat());
    },
  };
}
