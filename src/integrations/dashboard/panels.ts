import type { Bullet } from "../../playbook/bullet.js";
import type { Op } from "../../playbook/delta.js";
import { describeCounters, describeMarks, describeVote } from "../../playbook/ops.js";
import { describeSeen } from "../../playbook/seen.js";
import { failureChart } from "../../report/answer-section.js";
import { type Html, html, prose } from "../../report/html.js";
import { counted } from "../../text/plain.js";
import { adviceOn, type ReviewItem } from "../../workflows/review/items.js";
import { originOf, type Story, staleNote, WHY_HIDDEN } from "../../workflows/story.js";
import type { EffectLine } from "./effects.js";
import type { ListedBullet } from "./listing.js";
import { pagedList } from "./paging.js";

const PAGE_SIZES = { bullets: 50, pending: 10, story: 50 };

/** `data-key` tells a button again after its panel has been written anew. */
function button(action: string, id: string, label: string, branch?: string | null): Html {
  return html`<button data-action="${action}" data-id="${id}" data-branch="${branch}" data-key="${action} ${id} ${branch}" aria-label="${label}: ${id}">${label}</button>`;
}

function facts(bullet: Bullet, seenAgain?: number): Html {
  const { section, flags, tags } = bullet;
  const plain = [section, describeCounters(bullet, seenAgain), ...tags.map((tag) => `#${tag}`)];
  return html`${plain.filter(Boolean).join(" · ")} <span class="flag">${flags.join(" ")}</span>`;
}

function hiddenMark(hidden: ListedBullet["hidden"]): Html | null {
  return hidden && html`<p class="why-hidden"><b class="mark">Hidden</b> ${WHY_HIDDEN[hidden]}</p>`;
}

function effectLine(effect: EffectLine | null | undefined): Html | false {
  if (!effect) return false;
  const { verdict, summary } = effect;
  return html`<p class="quiet effect"><b class="mark ${verdict}">${verdict}</b> ${prose(summary)}</p>`;
}

/** `total` counts the whole playbook, and `found` has those that match the search. */
export function bulletsPanel(found: readonly ListedBullet[], total: number, page: number): Html {
  if (found.length === 0)
    return html`<p class="quiet">${total > 0 ? `No bullet matches, of ${total}.` : prose("There is no bullet yet. `ace learn` or `ace add` makes a start.")}</p>`;
  const write = ({ bullet, hidden, seenAgain, effect }: ListedBullet): Html => {
    const { id, text } = bullet;
    return html`${hiddenMark(hidden)}<p>${prose(text)}</p>${effectLine(effect)}<p class="row">
<span class="quiet"><button class="link" data-action="story" data-id="${id}" data-key="story ${id}" aria-label="Story: ${id}">${id}</button> ${facts(bullet, seenAgain)}</span>
${button("helpful", id, "Helpful")}${button("harmful", id, "Harmful")}</p>`;
  };
  const count = `${found.length < total ? `${found.length} of ` : ""}${counted(total, "bullet")}`;
  return pagedList(found, write, { page, size: PAGE_SIZES.bullets, count });
}

export function pendingPanel(items: readonly ReviewItem[], page: number): Html {
  if (items.length === 0) return html`<p class="quiet">Nothing is waiting.</p>`;
  const write = (item: ReviewItem): Html => {
    const { id, branch, bullet, ops, deltas } = item;
    const advice = adviceOn(item);
    const sources = [
      ...new Set(deltas.flatMap(({ source, note }) => source?.name ?? note ?? [])),
    ].slice(0, 3);
    const showsText = ops.some((op) => "text" in op && op.text === bullet?.text);
    return html`${bullet && !showsText && html`<p>${prose(bullet.text)}</p>`}${ops.map(describeOp)}${advice && html`<p class="flag">${prose(advice)}</p>`}<p class="row">
<span class="quiet"><code>${id}</code> ${[branch, ...sources].filter(Boolean).join(" · ")}</span>
${button("accept", id, "Accept", branch)}${button("reject", id, "Reject", branch)}</p>`;
  };
  const count = counted(items.length, "item");
  return pagedList(items, write, { page, size: PAGE_SIZES.pending, count });
}

export function storyPanel(story: Story, page: number): Html {
  const { id, bullet, seenAgain, hidden, pendingOn, effect, history } = story;
  const notes = [
    !bullet && "It is no longer in the playbook.",
    pendingOn && `It waits for review on ${pendingOn}.`,
    staleNote(story),
  ];
  const write = (change: Story["history"][number]): Html =>
    html`<p class="quiet"><code>${change.commit.slice(0, 7)}</code> ${change.date.slice(0, 10)}, ${originOf(change)}</p>${change.ops.map(describeOp)}`;
  const [origin, ...later] = history;
  const count = `${counted(later.length, "change")} since, the latest first`;
  return html`<h2>${id}</h2>${bullet && html`<ul><li>${hiddenMark(hidden)}<p>${prose(bullet.text)}</p>${effectLine(effect)}${effect && failureChart(effect)}<p class="quiet">${facts(bullet, seenAgain)}</p></li></ul>`}
${notes.map((note) => note && html`<p class="flag">${prose(note)}</p>`)}
<h3>Origin</h3>${origin ? html`<ul class="origin"><li>${write(origin)}</li></ul>` : html`<p class="quiet">No commit tells where it came from.</p>`}
${later.length > 0 && pagedList(later.toReversed(), write, { page, size: PAGE_SIZES.story, count })}`;
}

function describeOp(op: Op): Html {
  const line = (label: string, text = ""): Html => html`<p><b>${label}</b> ${prose(text)}</p>`;
  const evidence = "evidence" in op && op.evidence && html`<blockquote>${op.evidence}</blockquote>`;
  switch (op.op) {
    case "add":
      return html`${line("Add", op.text)}${op.seen && html`<p>${describeSeen(op)}</p>`}${evidence}`;
    case "vote":
      return html`${line("Vote", describeVote(op))}${evidence}`;
    case "remove":
      return line(op.reason === "prune" ? "Prune" : "Reject", op.bullet.text);
    case "merge":
      return html`${op.bullets.map(({ id, text }) => line(`Take in ${id}`, text))}`;
    case "update":
      return html`${op.text !== undefined && [line("Was", op.before.text), line("Now", op.text)]}${describeMarks(op).map((mark) => line("Change", mark))}${evidence}`;
  }
}
