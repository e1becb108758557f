import { largest } from "../lists.js";
import { describeScore, percent, type Score } from "../measure/statistics.js";
import { type Html, html } from "./html.js";

export interface Point {
  x: number;
  y: number;
  /** Drawn as a band around the line. */
  interval?: [number, number];
  /** Shown under the pointer. */
  title?: string;
}

interface Line {
  name: string;
  points: Point[];
  /** A count holds until its next change, where a measurement is only a sample. */
  steps?: boolean;
}

interface Axes {
  /** Says in words what the chart shows, for a screen reader. */
  label: string;
  xName: string;
  /** Makes the y axis run from 0 to 100%. */
  isShare?: boolean;
}

const BOX = { width: 480, height: 240, left: 46, right: 16, top: 12, bottom: 44 };
const MOST_DOTS = 40;

/** Round numbers from 0 to at least `most`. */
function ticksTo(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 5)));
  const step = ([1, 2, 5].find((size) => most / (size * power) <= 5) ?? 10) * power;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, at) => at * step);
}

export function lineChart(lines: readonly Line[], { label, xName, isShare }: Axes): Html {
  const { width, height, left, right, top, bottom } = BOX;
  const all = lines.flatMap(({ points }) => points);
  const xEnd = Math.max(1, largest(all.map(({ x }) => x)));
  const yTicks = isShare ? [0, 0.25, 0.5, 0.75, 1] : ticksTo(largest(all.map(({ y }) => y)));
  const atX = (x: number): number => Math.round(left + (x / xEnd) * (width - left - right));
  const atY = (y: number): number =>
    Math.round(height - bottom - (y / (yTicks.at(-1) ?? 1)) * (height - top - bottom));
  const draw = ({ points, steps }: Line, series: number): Html => {
    const path = points.map(({ x, y }, at) =>
      at > 0 && steps ? `H${atX(x)}V${atY(y)}` : `${at > 0 ? "L" : "M"}${atX(x)} ${atY(y)}`,
    );
    const edge = (side: 0 | 1): string[] =>
      points.flatMap(({ x, interval }) => (interval ? [`${atX(x)},${atY(interval[side])}`] : []));
    const dots = points.length > MOST_DOTS ? [] : points.filter(({ title }) => title);
    return html`<g class="series-${series}">
<polygon points="${[...edge(1), ...edge(0).reverse()].join(" ")}"/><path d="${path.join("")}"/>
${dots.map(({ x, y, title }) => html`<circle cx="${atX(x)}" cy="${atY(y)}" r="3.5"><title>${title}</title></circle>`)}</g>`;
  };
  return html`<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${label}">
${yTicks.map((y) => html`<line x1="${left}" x2="${width - right}" y1="${atY(y)}" y2="${atY(y)}"/><text x="${left - 8}" y="${atY(y) + 4}" text-anchor="end">${isShare ? percent(y) : y}</text>`)}
${ticksTo(xEnd)
  .filter((x) => x <= xEnd)
  .map(
    (x) => html`<text x="${atX(x)}" y="${height - bottom + 18}" text-anchor="middle">${x}</text>`,
  )}
<text x="${(left + width - right) / 2}" y="${height - 6}" text-anchor="middle">${xName}</text>
${lines.map(draw).reverse()}</svg>
${lines.length > 1 && html`<p class="legend">${lines.map(({ name, points }, at) => points.length > 0 && html`<span class="series-${at}">${name}</span>`)}</p>`}`;
}

/** A bar from 0 to 100%, with a whisker for the interval. */
export function scoreBar(score: Score, series: number): Html {
  const [low, high] = score.interval.map(percent);
  return html`<svg class="bar series-${series}" height="20" role="img" aria-label="${describeScore(score)}">
<rect class="track" width="100%" height="20" rx="3"/><rect width="${percent(score.accuracy)}" height="20" rx="3"/>
<line x1="${low}" x2="${high}" y1="10" y2="10"/>${[low, high].map((x) => html`<line x1="${x}" x2="${x}" y1="5" y2="15"/>`)}</svg>`;
}
