import type { Bullet } from "../../playbook/bullet.js";
import type { Op } from "../../playbook/delta.js";
import { describeCounters, describeMarks, describeVote } from "../../playbook/ops.js";
import { describeSeen } from "../../playbook/seen.js";
import { type Html, html, prose } from "../../report/html.js";
import { counted } from "../../text/plain.js";
import { adviceOn, type ReviewItem } from "../../workflows/review/items.js";
import { originOf, type Story, WHY_HIDDEN } from "../../workflows/story.js";

const MOST_LISTED = 100;

function button(action: string, id: string, label: string): Html {
  return html`<button data-action="${action}" data-id="${id}" aria-label="${label}: ${id}">${label}</button>`;
}

function facts(bullet: Bullet, seenAgain?: number): Html {
  const { section, flags, tags } = bullet;
  const plain = [section, describeCounters(bullet, seenAgain), ...tags.map((tag) => `#${tag}`)];
  return html`${plain.filter(Boolean).join(" · ")} <span class="flag">${flags.join(" ")}</span>`;
}

function list<Item>(items: readonly Item[], write: (item: Item) => Html, whenEmpty: string): Html {
  const more = items.length - MOST_LISTED;
  if (items.length === 0) return html`<p class="quiet">${whenEmpty}</p>`;
  return html`<ul>${items.slice(0, MOST_LISTED).map((item) => html`<li>${write(item)}</li>`)}</ul>${more > 0 && html`<p class="quiet">And ${more} more.</p>`}`;
}

export function bulletsPanel(
  bullets: readonly Bullet[],
  seenAgain: ReadonlyMap<string, number>,
): Html {
  const write = (bullet: Bullet): Html => html`<p>${prose(bullet.text)}</p><p class="row">
<span class="quiet"><button class="link" data-action="story" data-id="${bullet.id}" aria-label="Story: ${bullet.id}">${bullet.id}</button> ${facts(bullet, seenAgain.get(bullet.id))}</span>
${button("helpful", bullet.id, "Helpful")}${button("harmful", bullet.id, "Harmful")}</p>`;
  return list(bullets, write, "No bullet is found.");
}

export function pendingPanel(items: readonly ReviewItem[]): Html {
  const write = (item: ReviewItem): Html => {
    const { id, branch, bullet, ops, deltas } = item;
    const advice = adviceOn(item);
    const sources = [
      ...new Set(deltas.flatMap(({ source, note }) => source?.name ?? note ?? [])),
    ].slice(0, 3);
    const showsText = ops.some((op) => "text" in op && op.text === bullet?.text);
    return html`${bullet && !showsText && html`<p>${prose(bullet.text)}</p>`}${ops.map(describeOp)}${advice && html`<p class="flag">${advice}</p>`}<p class="row">
<span class="quiet"><code>${id}</code> ${[branch, ...sources].filter(Boolean).join(" · ")}</span>
${button("accept", id, "Accept")}${button("reject", id, "Reject")}</p>`;
  };
  return list(items, write, "Nothing is waiting.");
}

export function storyPanel({ id, bullet, seenAgain, hidden, pendingOn, history }: Story): Html {
  const notes = [
    !bullet && "It is no longer in the playbook.",
    hidden && WHY_HIDDEN[hidden],
    pendingOn && `It waits for review on ${pendingOn}.`,
  ];
  const write = (change: Story["history"][number]): Html =>
    html`<p class="quiet"><code>${change.commit.slice(0, 7)}</code> ${change.date.slice(0, 10)}, ${originOf(change)}</p>${change.ops.map(describeOp)}`;
  return html`<h2>${id}</h2>${bullet && html`<ul><li><p>${prose(bullet.text)}</p><p class="quiet">${facts(bullet, seenAgain)}</p></li></ul>`}
${notes.map((note) => note && html`<p class="flag">${note}</p>`)}
<h3>${counted(history.length, "change")}, the latest first</h3>${list(history.toReversed(), write, "No commit tells where it came from.")}`;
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
