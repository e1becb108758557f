import { describeScore, percent } from "../measure/statistics.js";
import { METHOD_NAMES } from "../measure/training.js";
import type { Bullet } from "../playbook/bullet.js";
import { describeCounters } from "../playbook/ops.js";
import { describeRejection } from "../store/rejection-entry.js";
import { type HintOptions, hint } from "../system/hint.js";
import { clip, counted } from "../text/plain.js";
import { answerSection } from "./answer-section.js";
import { lineChart, type Point, scoreBar } from "./charts.js";
import { type Html, html, prose } from "./html.js";
import {
  describeDating,
  describeLatest,
  describeScoreNotes,
  MOST_SCORES,
  notMeasured,
  type ScorePoint,
} from "./scores.js";
import { describeSaving, type Summary } from "./summary.js";

const TEXT_CHARS = 400;
const MOST_REJECTIONS = 20;

const number = (value: number): string => value.toLocaleString("en");

function card(title: string, body: Html | false, whenEmpty: string, wide = false): Html {
  return html`<section class="${wide ? "card wide" : "card"}"><h2>${title}</h2>${body || html`<p class="quiet">${prose(whenEmpty)}</p>`}</section>`;
}

/** The body of the report. */
/** A page is read away from any folder, so the playbook's path is given from the repository's root. */
function hintsFor(playbook: string): HintOptions {
  return playbook === "playbooks/default.md" ? {} : { playbook };
}

export function reportSections(summary: Summary): Html {
  return html`${answerSection(summary.findings, hintsFor(summary.playbook))}${figures(summary)}<div class="cards">
${[scores, growth, accuracy, baselines].map((section) => section(summary))}
${card("Most helpful", bulletList(summary.helpful, summary), "No bullet has been voted helpful yet.")}
${card("Most harmful", bulletList(summary.harmful, summary), "No bullet has done more harm than good.")}
${[rejections, tokens].map((section) => section(summary))}</div>`;
}

function figures({ size, deltas, accuracy: { heldOut }, rejections: rejected }: Summary): Html {
  const [first, last] = [heldOut[0], heldOut.at(-1)];
  const figure = (name: string, value: string, note?: string): Html =>
    html`<div><dt>${name}</dt><dd>${value}</dd>${note && html`<dd class="quiet">${note}</dd>`}</div>`;
  return html`<dl class="figures">${[
    first &&
      last &&
      figure(
        "Held-out accuracy in training",
        `${percent(first.accuracy)} → ${percent(last.accuracy)}`,
        describeDating(last),
      ),
    figure("Bullets", number(size.bullets)),
    figure("Tokens in the prompt", number(size.tokens)),
    figure("Deltas", number(deltas)),
    figure("Rejected", number(rejected.length)),
  ]}</dl>`;
}

function scores(summary: Summary): Html {
  const rows = summary.scores
    .slice(0, MOST_SCORES)
    .map(
      (score) =>
        html`<tr><th scope="row">${score.tasks}</th><td>${scoreBar(score, score.hasChanged === false ? 0 : 1)}</td><td>${describeLatest(score)}<p class="quiet">${describeDating(score)}</p></td></tr>`,
    );
  const notes = describeScoreNotes(summary).map(
    (note) => html`<p class="quiet">${prose(note)}</p>`,
  );
  return card(
    "Scores",
    rows.length > 0 && html`<table class="scores">${rows}</table>${notes}`,
    notMeasured(summary),
    true,
  );
}

function growth({ growth: history, playbook }: Summary): Html {
  const [first, last] = [history[0], history.at(-1)];
  const days = [...new Set([first, last].map((point) => point?.date.slice(0, 10)))].join(" to ");
  const points = [
    { x: 0, y: 0 },
    ...history.map(({ delta, bullets }) => ({ x: delta, y: bullets })),
  ];
  const label = `The playbook grew to ${counted(last?.bullets ?? 0, "bullet")}`;
  return card(
    "Growth, in bullets",
    history.length > 0 &&
      lineChart([{ name: "Bullets", points, steps: true }], { label, xName: `Deltas, ${days}` }),
    `Nothing has been committed yet. ${hint("learn", hintsFor(playbook))} makes a start.`,
  );
}

function accuracy({ accuracy: { training, heldOut }, playbook }: Summary): Html {
  const pointOf = (score: ScorePoint): Point => ({
    x: score.after,
    y: score.accuracy,
    title: `${describeScore(score)}. ${describeDating(score)}`,
  });
  const lines = [
    {
      name: "Held out, with its 95% interval",
      points: heldOut.map((score) => ({ ...pointOf(score), interval: score.interval })),
    },
    { name: "First attempts in training", points: training.map(pointOf) },
  ];
  const last = heldOut.at(-1) ?? training.at(-1);
  return card(
    "Accuracy",
    !!last &&
      html`${lineChart(lines, {
        label: `Accuracy ended at ${describeScore(last)}`,
        xName: "Training tasks",
        isShare: true,
      })}<p class="quiet">It ended at ${percent(last.accuracy)}. ${describeDating(last)}</p>`,
    `Not measured yet. ${hint("train TASKS --val FILE", hintsFor(playbook))} draws accuracy as the playbook learns.`,
  );
}

function baselines({ comparisons, playbook }: Summary): Html {
  const tables = comparisons.map(
    ({ tasks, scores }) =>
      html`<table class="scores"><caption>${tasks}</caption>${scores.map(
        (score) =>
          html`<tr><th scope="row">${METHOD_NAMES[score.method]}</th><td>${scoreBar(score, score.method === "playbook" ? 0 : 1)}</td><td>${describeScore(score)}<p class="quiet">${describeDating(score)}</p></td></tr>`,
      )}</table>`,
  );
  return card(
    "Against the baselines",
    tables.length > 0 && html`${tables}`,
    `Not measured yet. ${hint("train TASKS --baseline none", hintsFor(playbook))} adds one, and so do icl and rewrite.`,
    true,
  );
}

function item({ id, text }: Bullet, note: string): Html {
  return html`<li><p>${prose(clip(text, TEXT_CHARS))}</p><p class="quiet"><code>${id}</code> ${note}</p></li>`;
}

function bulletList(bullets: readonly Bullet[], { seenAgain }: Summary): Html | false {
  return (
    bullets.length > 0 &&
    html`<ul>${bullets.map((bullet) => item(bullet, describeCounters(bullet, seenAgain[bullet.id])))}</ul>`
  );
}

function rejections({ rejections: all, gateRefusals, playbook }: Summary): Html {
  const more = all.length - MOST_REJECTIONS;
  const body = html`<ul>${all
    .slice(-MOST_REJECTIONS)
    .reverse()
    .map((each) => item(each, describeRejection(each)))}</ul>
${more > 0 && html`<p class="quiet">${prose(`And ${more} more, which ${hint("list --rejected", hintsFor(playbook))} lists.`)}</p>`}
${gateRefusals > 0 && html`<p>The gate kept out ${counted(gateRefusals, "batch", "batches")} of deltas.</p>`}`;
  return card("Rejections", all.length + gateRefusals > 0 && body, "Nothing has been rejected.");
}

function tokens({ usage }: Summary): Html {
  const rows = {
    "Model calls": number(usage.calls),
    "Tokens in": number(usage.inputTokens),
    "Tokens out": number(usage.outputTokens),
    "Cache hit rate": percent(usage.cacheHitRate),
  };
  const body = html`<table class="counts">${Object.entries(rows).map(([name, value]) => html`<tr><th scope="row">${name}</th><td>${value}</td></tr>`)}</table>
<p class="quiet">${describeSaving(usage)}${usage.estimated && " Some counts are estimates."}</p>`;
  return card(
    "Tokens spent in this clone",
    usage.calls > 0 && body,
    "No model has been called, so no token was spent or cached.",
  );
}
