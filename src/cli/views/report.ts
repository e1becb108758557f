import { resolve } from "node:path";
import { chunks, largest } from "../../lists.js";
import { describeScore } from "../../measure/statistics.js";
import { METHOD_NAMES } from "../../measure/training.js";
import type { Bullet } from "../../playbook/bullet.js";
import { describeCounters } from "../../playbook/ops.js";
import {
  type FindingItem,
  groupsOf,
  headlineOf,
  type PlaybookFindings,
} from "../../report/answer.js";
import { reportPage } from "../../report/page.js";
import {
  type Dating,
  describeDating,
  describeLatest,
  describeScoreNotes,
  MOST_SCORES,
  notMeasured,
} from "../../report/scores.js";
import { describeSaving, type Summary } from "../../report/summary.js";
import { confinedPath, locatePlaybook } from "../../store/location.js";
import { describeRejection } from "../../store/rejection-entry.js";
import { realPath, writeAtomically } from "../../system/files.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { clip, counted, oneLine } from "../../text/plain.js";
import { note } from "../output.js";
import { describeUsage } from "./learn.js";
import { paint } from "./style.js";

const BLOCKS = "▁▂▃▄▅▆▇█";
const SPARK_WIDTH = 40;
const MOST_SHOWN = 5;

export function writePage(file: string, summary: Summary, notice?: string): void {
  const cwd = realPath(process.cwd());
  // A link of this name may have come with a clone.
  const path = confinedPath(locatePlaybook(cwd).root, resolve(cwd, file));
  writeAtomically(path, reportPage(summary, notice));
  note(`Wrote ${file}.`);
}

function spark(values: readonly number[], top: number): string {
  const few = chunks(values, Math.ceil(values.length / SPARK_WIDTH)).flatMap((some) =>
    some.slice(-1),
  );
  return paint.cyan(few.map((value) => BLOCKS[Math.round((value / (top || 1)) * 7)]).join(""));
}

function part(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", paint.bold(title), ...lines.map((line) => `  ${line}`)] : [];
}

function bulletLine({ id, text }: Bullet, about: string): string {
  return `${paint.cyan(`[${id}]`)} ${clip(oneLine(text), 70)} ${paint.dim(`(${oneLine(about)})`)}`;
}

function describeFindings(findings: PlaybookFindings, asked: HintOptions): string[] {
  const itemLines = ({ id, text, note, effect }: FindingItem): string[] => {
    const shares = (isAfter: boolean): number[] =>
      (effect?.failure?.timeline ?? []).flatMap((period) =>
        period.isAfter === isAfter ? period.failed / period.runs : [],
      );
    const sides = [false, true].map(shares);
    const chart = sides.map((side) => (side.length > 0 ? spark(side, 1) : "")).join("|");
    return [
      `${id ? `${paint.cyan(`[${id}]`)} ` : ""}${clip(oneLine(text), 80)}`,
      `  ${sides.flat().length > 0 ? `${chart} ` : ""}${paint.dim(oneLine(note))}`,
    ];
  };
  return [
    ...part("Is it helping?", [headlineOf(findings, asked)]),
    ...groupsOf(findings).flatMap(({ title, items }) =>
      part(title, [
        ...items.slice(0, MOST_SHOWN).flatMap(itemLines),
        ...(items.length > MOST_SHOWN ? [`…and ${items.length - MOST_SHOWN} more.`] : []),
      ]),
    ),
  ];
}

function dated(line: string, score: Dating): string[] {
  return [
    line,
    `  ${(score.hasChanged === false ? paint.dim : paint.yellow)(describeDating(score))}`,
  ];
}

function scoreLines(summary: Summary): string[] {
  if (summary.scores.length === 0) return [oneLine(notMeasured(summary))];
  return [
    ...summary.scores
      .slice(0, MOST_SCORES)
      .flatMap((score) => dated(`${oneLine(score.tasks)}: ${describeLatest(score)}`, score)),
    ...describeScoreNotes(summary).map(oneLine),
  ];
}

export function describeSummary(summary: Summary, asked: HintOptions = {}): string[] {
  const { size, growth, accuracy, rejections, gateRefusals, usage } = summary;
  const counts = growth.map(({ bullets }) => bullets);
  const voted = (bullets: Bullet[]): string[] =>
    bullets
      .slice(0, MOST_SHOWN)
      .map((bullet) => bulletLine(bullet, describeCounters(bullet, summary.seenAgain[bullet.id])));
  const curve = (name: string, scores: Summary["accuracy"]["heldOut"]): string[] =>
    scores.slice(-1).flatMap((last) => {
      const values = scores.map((each) => each.accuracy);
      return dated(`${name} ${spark(values, 1)} ended at ${describeScore(last)}`, last);
    });
  return [
    `${paint.bold(oneLine(summary.playbook))}: ${counted(size.bullets, "bullet")}${size.held > 0 ? ` (${size.held} held)` : ""}. It renders ${size.rendered}, in about ${size.tokens} tokens.`,
    ...describeFindings(summary.findings, asked),
    ...part("Scores", scoreLines(summary)),
    ...part(
      "Growth",
      growth
        .slice(0, 1)
        .map(
          ({ date }) =>
            `${spark(counts, largest(counts))} ${counted(summary.deltas, "delta")} since ${date.slice(0, 10)}`,
        ),
    ),
    ...part("Accuracy", [
      ...curve("Held out", accuracy.heldOut),
      ...curve("Training", accuracy.training),
    ]),
    ...summary.comparisons.flatMap(({ tasks, scores }) =>
      part(
        `Baselines on ${oneLine(tasks)}`,
        scores.flatMap((score) =>
          dated(`${METHOD_NAMES[score.method].padEnd(16)}${describeScore(score)}`, score),
        ),
      ),
    ),
    ...part("Most helpful", voted(summary.helpful)),
    ...part("Most harmful", voted(summary.harmful)),
    ...part("Rejections", [
      ...rejections
        .slice(-MOST_SHOWN)
        .reverse()
        .map((each) => bulletLine(each, describeRejection(each))),
      ...(rejections.length > MOST_SHOWN
        ? [
            `…and ${rejections.length - MOST_SHOWN} more, which ${hint("list --rejected", asked)} lists.`,
          ]
        : []),
      ...(gateRefusals > 0
        ? [`The gate kept out ${counted(gateRefusals, "batch", "batches")} of deltas.`]
        : []),
    ]),
    ...part(
      "Tokens spent in this clone",
      usage.calls > 0
        ? [describeUsage(usage), describeSaving(usage)]
        : ["No model has been called."],
    ),
  ];
}
