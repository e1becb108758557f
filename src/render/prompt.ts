import { type Bullet, DEFAULT_MARGIN, whyHidden } from "../playbook/bullet.js";
import { byId } from "../playbook/ops.js";
import { CITE_LINE } from "../text/rendered.js";
import { fit, isWithin, type Room } from "./fit.js";
import { bySection, listWithHeadings, render, type TextOptions } from "./render.js";
import { bestFirst, type Filters, isPinned, matching, passes } from "./select.js";

export interface PromptOptions extends Filters, TextOptions {
  query?: string;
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

const CHANGED = "## Newer lessons, which replace any above with the same id";
const FOR_THE_TASK = "## Most relevant to this task";
const MOST_NAMED = 5;
// Fixed shares, since one tier's size must not depend on a later one.
const [BASE_SHARE, CHANGES_SHARE] = [0.75, 0.875];

function eligible(bullets: readonly Bullet[], options: PromptOptions): Bullet[] {
  const wanted = passes(options);
  const { margin = DEFAULT_MARGIN } = options;
  return bullets.filter(
    (bullet) => whyHidden(bullet, margin) === null && (isPinned(bullet) || wanted(bullet)),
  );
}

/** A bullet under another heading may mean something else, so a move counts as a rewording. */
function saysTheSame(bullet: Bullet, other: Bullet | undefined): boolean {
  return bullet.text === other?.text && bullet.section === other.section;
}

function except(bullets: Iterable<Bullet>, ids?: ReadonlySet<string>): Bullet[] {
  return [...bullets].filter(({ id }) => !ids?.has(id));
}

/** With a query the most relevant bullets come first. Without one they keep the file's order. */
export function prompt(bullets: readonly Bullet[], options: PromptOptions): Prompt {
  const { query, room = {}, dress = String } = options;
  const open = eligible(bullets, options);
  const order = query?.trim()
    ? [...new Set([...matching(open, query), ...open.filter(isPinned)])]
    : open;
  const write = (chosen: ReadonlySet<Bullet>): string =>
    dress(
      render(
        order.filter((bullet) => chosen.has(bullet)),
        options,
      ).text,
    );
  const chosen = fit(order === open ? open.toSorted(bestFirst) : order, room, write);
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
  const { query, room = {}, counters, dress = String } = options;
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
  const first = base.filter((bullet) => planned.has(bullet) && live.has(bullet.id));
  const tier = (above: string, heading: string, bullets: readonly Bullet[]): string =>
    `${above || `${CITE_LINE}\n`}\n${[heading, listWithHeadings(bullets, counters)].filter(Boolean).join("\n")}\n`;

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
          CHANGED,
          changes.filter((bullet) => chosen.has(bullet)),
        )
      : text;
  };
  const second = fit(changes.toSorted(bestFirst), share(query ? CHANGES_SHARE : 1), (chosen) =>
    dress(twoTiers(chosen)),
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
  const whole = (chosen: ReadonlySet<Bullet>): string =>
    dress(
      named(chosen).length > 0
        ? tier(
            steady,
            `${FOR_THE_TASK}: ${named(chosen).join(", ")}`,
            [...bySection([...chosen]).values()].flat(),
          )
        : steady,
    );
  const third = fit(missing, room, whole);
  const text = third.size > 0 || isWithin(whole(third), room) ? whole(third) : dress(steady);
  const without = (ids: ReadonlySet<string>): string => {
    const rest = twoTiers(new Set(except(second, ids)), ids);
    const added = [...bySection(except(third, ids)).values()].flat();
    const names = text === dress(steady) ? [] : named(third).filter((id) => !ids.has(id));
    const heading = [FOR_THE_TASK, names.join(", ")].filter(Boolean).join(": ");
    return dress(names.length + added.length > 0 ? tier(rest, heading, added) : rest);
  };
  const leftOut = open.length - above.size - third.size;
  return { text, shown: [...above, ...third], leftOut, without };
}
