import { type Bullet, DEFAULT_MARGIN, whyHidden } from "../playbook/bullet.js";
import { byId } from "../playbook/ops.js";
import { saysTheSame } from "../playbook/shared-ids.js";
import { firstLine } from "../text/rendered.js";
import { fit, isWithin, type Room } from "./fit.js";
import { isForPaths } from "./places.js";
import { bySection, listWithHeadings, render, type TextOptions } from "./render.js";
import { bestFirst, type Filters, isPinned, matching, passes } from "./select.js";

export interface PromptOptions extends Filters, TextOptions {
  query?: string;
  /** From the root, with a slash after a folder. Bullets for other places go, even pinned ones. */
  path?: string | readonly string[];
  room?: Room;
  /** Changes the text for the place where it will stand. The room is measured after it. */
  dress?(text: string): string;
}

export interface Prompt {
  text: string;
  /** In the order of the text. */
  shown: Bullet[];
  /** How many bullets there was no room for. */
  leftOut: number;
  /** The text with these ids' bullets taken out, and no other in their place. */
  without(ids: ReadonlySet<string>): string;
}

const NEWER = "## Newer lessons";
const CHANGED = `${NEWER}, which replace any above with the same id`;
const FOR_THE_TASK = "## Most relevant to this task";
const MOST_NAMED = 5;
// Fixed shares, since one tier's size must not depend on a later one.
const [BASE_SHARE, CHANGES_SHARE] = [0.75, 0.875];

function eligible(bullets: readonly Bullet[], options: PromptOptions): Bullet[] {
  const wanted = passes(options);
  const isForHere = isForPaths(options.path);
  const { margin = DEFAULT_MARGIN } = options;
  return bullets.filter(
    (bullet) =>
      whyHidden(bullet, margin) === null &&
      isForHere(bullet) &&
      (isPinned(bullet) || wanted(bullet)),
  );
}

function except(bullets: Iterable<Bullet>, ids?: ReadonlySet<string>): Bullet[] {
  return [...bullets].filter(({ id }) => !ids?.has(id));
}

/** With a query the most relevant bullets come first. Without one they keep the file's order. */
export function prompt(bullets: readonly Bullet[], options: PromptOptions): Prompt {
  const { query } = options;
  if (!query?.trim()) return promptInFileOrder(bullets, options);
  const open = eligible(bullets, options);
  const order = [...new Set([...matching(open, query), ...open.filter(isPinned)])];
  return fitted(order, order, options);
}

/** It stands apart so that a bundle which takes no query has no search in it. */
export function promptInFileOrder(
  bullets: readonly Bullet[],
  options: Omit<PromptOptions, "query">,
): Prompt {
  const open = eligible(bullets, options);
  return fitted(open, open.toSorted(bestFirst), options);
}

/** `order` is that of the text, and `ranked` says which bullets have the first claim on the room. */
function fitted(
  order: readonly Bullet[],
  ranked: readonly Bullet[],
  options: PromptOptions,
): Prompt {
  const { room = {}, dress = String } = options;
  const write = (chosen: ReadonlySet<Bullet>): string =>
    dress(
      render(
        order.filter((bullet) => chosen.has(bullet)),
        options,
      ).text,
    );
  const chosen = fit(ranked, room, write, options.cite);
  const shown = [...bySection(order.filter((bullet) => chosen.has(bullet))).values()].flat();
  const without = (ids: ReadonlySet<string>): string => write(new Set(except(chosen, ids)));
  return { text: write(chosen), shown, leftOut: order.length - chosen.size, without };
}

/**
 * Three tiers, from the steadiest to the most fleeting, so that a provider's cache holds: the base,
 * what has changed since, and what the query adds. `changedAt` orders the second by history.
 */
export function tieredPrompt(
  {
    base,
    now,
    changedAt,
  }: { base: readonly Bullet[]; now: readonly Bullet[]; changedAt(bullet: Bullet): number },
  options: PromptOptions,
): Prompt {
  const { query, room = {}, counters, cite = true, dress = String } = options;
  const share = (part: number): Room => ({
    tokens: room.tokens && room.tokens * part,
    bytes: room.bytes && room.bytes * part,
  });
  const open = eligible(now, options);
  const live = byId(open);
  const old = byId(eligible(base, options));
  const planned = new Set(
    prompt(base, { ...options, query: undefined, room: share(BASE_SHARE) }).shown,
  );
  const isChanged = (bullet: Bullet): boolean => {
    const then = old.get(bullet.id);
    return !then || !saysTheSame(bullet, then) || (isPinned(bullet) && !planned.has(then));
  };
  // With no ids, nothing could say which old words the new ones replace.
  const stays = (then: Bullet): boolean => {
    const current = live.get(then.id);
    return current !== undefined && (cite || !isChanged(current));
  };
  const first = base.filter((bullet) => planned.has(bullet) && stays(bullet));
  const tier = (above: string, heading: string, bullets: readonly Bullet[]): string =>
    `${above || `${firstLine(cite)}\n`}\n${[heading, listWithHeadings(bullets, counters, cite)].filter(Boolean).join("\n")}\n`;

  const changes = open.filter(isChanged).sort((a, b) => changedAt(a) - changedAt(b));
  const twoTiers = (chosen: ReadonlySet<Bullet>, gone?: ReadonlySet<string>): string => {
    // Old words never stand alone, without the correction that there was no room for.
    const sound = except(first, gone).filter(
      (then) => saysTheSame(then, live.get(then.id)) || chosen.has(live.get(then.id) as Bullet),
    );
    const { text } = render(sound, options);
    return chosen.size > 0
      ? tier(
          text,
          cite ? CHANGED : NEWER,
          changes.filter((bullet) => chosen.has(bullet)),
        )
      : text;
  };
  const second = fit(
    changes.toSorted(bestFirst),
    share(query ? CHANGES_SHARE : 1),
    (chosen) => dress(twoTiers(chosen)),
    cite,
  );
  const above = new Set([
    ...first.flatMap((then) =>
      saysTheSame(then, live.get(then.id)) ? [live.get(then.id) as Bullet] : [],
    ),
    ...changes.filter((bullet) => second.has(bullet)),
  ]);

  const relevant = query ? matching(open, query) : [];
  const missing = relevant.filter((bullet) => !above.has(bullet));
  const steady = twoTiers(second);
  const named = (chosen: ReadonlySet<Bullet>): string[] =>
    relevant
      .filter((bullet) => above.has(bullet) || chosen.has(bullet))
      .slice(0, MOST_NAMED)
      .map(({ id }) => id);
  const forTheTask = (text: string, ids: readonly string[], added: readonly Bullet[]): string => {
    const names = cite ? ids.join(", ") : "";
    if (!names && added.length === 0) return dress(text);
    const heading = [FOR_THE_TASK, names].filter(Boolean).join(": ");
    return dress(tier(text, heading, [...bySection(added).values()].flat()));
  };
  const whole = (chosen: ReadonlySet<Bullet>): string =>
    forTheTask(steady, named(chosen), [...chosen]);
  const third = fit(missing, room, whole, cite);
  const text = third.size > 0 || isWithin(whole(third), room) ? whole(third) : dress(steady);
  const without = (ids: ReadonlySet<string>): string => {
    const rest = twoTiers(new Set(except(second, ids)), ids);
    const names = text === dress(steady) ? [] : named(third).filter((id) => !ids.has(id));
    return forTheTask(rest, names, except(third, ids));
  };
  const leftOut = open.length - above.size - third.size;
  return { text, shown: [...above, ...third], leftOut, without };
}
