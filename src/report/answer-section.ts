import type { BulletEffect } from "../effect/bullet-effect.js";
import { NO_EXPERIMENT } from "../effect/describe.js";
import type { HintOptions } from "../system/hint.js";
import { clip, counted } from "../text/plain.js";
import {
  type FindingGroup,
  type FindingItem,
  groupsOf,
  headlineOf,
  type PlaybookFindings,
} from "./answer.js";
import { type Html, html, prose } from "./html.js";

const TEXT_CHARS = 300;
const MOST_OPEN = 3;
const MOST_LISTED = 200;
const CHART = { width: 168, top: 12, bars: 28, height: 54 };

export function answerSection(findings: PlaybookFindings, hints: HintOptions): Html {
  const comparesTimes = findings.effects.some(({ verdict }) => /stopped|ignored/.test(verdict));
  return html`<section class="card answer"><h2>Is it helping?</h2><p>${prose(headlineOf(findings, hints))}</p>
${groupsOf(findings).map(group)}
${comparesTimes && html`<p class="quiet">${prose(NO_EXPERIMENT)}</p>`}</section>`;
}

function group({ title, items }: FindingGroup): Html {
  const isOpen = items.some(({ effect }) => effect?.verdict !== "unknown");
  const open = items.slice(0, isOpen ? MOST_OPEN : 0);
  const folded = items.slice(open.length, MOST_LISTED);
  const name = isOpen ? `${items.length - open.length} more` : `${title} (${items.length})`;
  return html`${isOpen && html`<h3>${title} (${items.length})</h3><ul>${open.map(item)}</ul>`}
${folded.length > 0 && html`<details><summary>${name}</summary><ul>${folded.map(item)}</ul>${items.length > MOST_LISTED && html`<p class="quiet">${prose("`ace report --json` has them all.")}</p>`}</details>`}`;
}

function item({ id, text, note, effect }: FindingItem): Html {
  return html`<li><div><p>${prose(clip(text, TEXT_CHARS))}</p><p class="quiet">${id && html`<code>${id}</code> `}${prose(note)}</p></div>${effect && failureChart(effect)}</li>`;
}

/** The share of runs that met the bullet's failure, oldest first, with a line where it landed. */
export function failureChart({ failure, runs: had, summary }: BulletEffect): Html | false {
  const periods = failure?.timeline ?? [];
  if (periods.length === 0) return false;
  const { width, top, bars, height } = CHART;
  const step = width / periods.length;
  const columns = periods.map(({ runs, failed, from, isAfter }, at) => {
    const size = Math.max(1, Math.round((bars * failed) / runs));
    const when = from ? `From ${from.slice(0, 10)}: ` : "";
    return html`<rect class="series-${isAfter ? 0 : 1}" x="${(at * step + 1).toFixed(1)}" y="${top + bars - size}" width="${(step - 2).toFixed(1)}" height="${size}"><title>${when}failed in ${failed} of ${counted(runs, "run")}</title></rect>`;
  });
  const before = periods.filter(({ isAfter }) => !isAfter).length;
  const mark = Math.min(width - 1, Math.max(1, Math.round(before * step)));
  const isLeft = mark > width / 2;
  const [first, last] = [periods[0], periods.at(-1)].map((each) => each?.from?.slice(0, 10));
  return html`<svg class="timeline" viewBox="0 0 ${width} ${height}" role="img" aria-label="Its failure over time: ${summary}">${columns}
<line x1="${mark}" x2="${mark}" y1="0" y2="${top + bars + 2}"/><text x="${mark + (isLeft ? -3 : 3)}" y="9" text-anchor="${isLeft ? "end" : "start"}">${had > 0 ? "in the prompt" : "learned"}</text>
<text y="${height - 2}">${first}</text><text x="${width}" y="${height - 2}" text-anchor="end">${last !== first && last}</text></svg>`;
}
