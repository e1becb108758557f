import { Html } from "./html.js";

export const STYLE = new Html(`
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1b1f24; --quiet: #59636e; --rule: #dde1e6;
  --main: #0b62c4; --other: #b4590a;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1216; --card: #181c22; --ink: #e8ebef; --quiet: #9aa4b0; --rule: #313842;
    --main: #62a8ff; --other: #f0a04b;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 68rem; margin: auto; padding: 2rem 1rem; }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 0 0 .75rem; font-size: 1rem; }
p { margin: .25rem 0; }
code { font: .88em ui-monospace, monospace; }
p:not(.quiet) code { background: var(--page); padding: .1em .3em; border-radius: 4px; }
.lines, li code { white-space: pre-wrap; tab-size: 4; }
p .lines code.block { display: block; margin: .3rem 0; padding: .5rem .7rem; }
.quiet, dt, caption { color: var(--quiet); font-size: .88rem; }
.notice { margin-top: 1rem; padding: .6rem 1rem; border-left: 4px solid var(--other); background: var(--card); }
.figures { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; margin: 1.5rem 0; }
dd { margin: 0; font-size: 1.6rem; font-weight: 600; }
dd.quiet { max-width: 19rem; font-weight: 400; }
.scores p { margin: 0; }
.cards { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); }
.card { min-width: 0; padding: 1rem 1.25rem; background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
.wide { grid-column: 1 / -1; }
ul { margin: 0; padding: 0; list-style: none; }
li { padding: .4rem 0; overflow-wrap: anywhere; white-space: pre-line; }
li + li { border-top: 1px solid var(--rule); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
caption, th { text-align: left; font-weight: normal; }
th, td { padding: .3rem 0; }
.scores th { width: 18%; }
.scores td:last-child { width: 38%; padding-left: 1rem; }
.counts td { text-align: right; }
svg { display: block; width: 100%; }
svg text { fill: var(--quiet); font-size: 12px; }
svg line { stroke: var(--rule); }
svg path { fill: none; stroke: var(--series); stroke-width: 2; stroke-linejoin: round; }
svg circle, svg rect, svg polygon { fill: var(--series); }
svg polygon { opacity: .13; }
.bar .track { fill: var(--page); }
.bar line { stroke: var(--ink); stroke-width: 1.5; }
.series-0 { --series: var(--main); }
.series-1 { --series: var(--other); }
.series-1 path { stroke-dasharray: 5 4; }
.answer { margin-top: 1rem; }
.answer h3, .answer summary { margin: 1rem 0 0; font-size: .95rem; font-weight: 600; }
.answer summary { cursor: pointer; padding: .3rem 0; }
.answer ul + details summary { margin: 0; font-weight: normal; color: var(--quiet); }
.answer li { display: flex; flex-wrap: wrap; gap: 0 1.5rem; align-items: center; }
.answer li div { flex: 1 1 20rem; min-width: 0; }
svg.timeline { width: 12rem; }
svg.timeline text { font-size: 9px; }
svg.timeline line { stroke: var(--ink); }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.25rem; font-size: .88rem; }
.legend span::before { content: ""; display: inline-block; width: 1.2em; margin-right: .4em; vertical-align: middle; border-top: 2px solid var(--series); }
.legend .series-1::before { border-top-style: dashed; }
`);
