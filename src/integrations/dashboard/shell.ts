import { html } from "../../report/html.js";

export const SHELL = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ace</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/dashboard.css">
<script type="module" src="/dashboard.js"></script>
<main>
<h1 id="title">ace</h1>
<p id="place" class="quiet"></p>
<form id="sign-in" class="card" hidden>
<label for="token">The token that <code>ace serve</code> printed, or the one in <code>ACE_TOKEN</code></label>
<p class="row"><input id="token" type="password" autocomplete="off" required><button>Open</button></p>
</form>
<p id="unreachable" class="notice" role="alert" hidden></p>
<div id="content" hidden>
<nav class="row" aria-label="Parts of the page">
<button data-action="go" data-id="pending">Review<span id="waiting"></span></button>
<button data-action="go" data-id="search">Bullets</button>
<button data-action="go" data-id="figures">Figures</button>
</nav>
<div id="opening">
<div id="report" class="panel"><p class="quiet">Loading…</p></div>
<section class="card"><h2>Waiting for review</h2><div id="pending" class="panel" tabindex="-1"><p class="quiet">Loading…</p></div></section>
</div>
<section class="card"><h2>Bullets</h2>
<p class="row"><input id="search" type="search" aria-label="Search the bullets" placeholder="Search (press /)">
<select id="sort" aria-label="Sort the bullets"><option value="playbook">Default order<option value="newest">Newest first<option value="effect">By effect</select></p>
<div id="bullets" class="panel" tabindex="-1"><p class="quiet">Loading…</p></div></section>
<section id="figures" tabindex="-1" aria-label="Figures"></section>
</div>
<dialog aria-label="A bullet's story"><form method="dialog"><button>Close</button></form><div id="story" class="panel" tabindex="-1"></div></dialog>
<div id="messages"><div id="failures" role="alert"></div><div id="said" role="status"></div><div id="saving" role="status"></div></div>
</main>
</html>
`;

export const DASHBOARD_STYLE = `
html { scroll-padding: 4rem 0 8rem; }
main { max-width: 74rem; padding-bottom: 9rem; }
[hidden] { display: none !important; }
#content, #sign-in { margin-top: 1rem; }
#content, #opening { display: grid; gap: 1rem; grid-template-columns: minmax(0, 1fr); align-items: start; }
#report > :first-child { margin-top: 0; }
#unreachable { position: sticky; top: 0; z-index: 2; }
.card > .panel { margin: 0 -4px; padding: 0 4px; }
.panel, #figures { outline: none; }
.pager { position: sticky; top: 0; margin: 0; padding: .4rem 0; background: var(--card); border-bottom: 1px solid var(--rule); }
@media (min-width: 60rem) {
  #opening { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
  .card > .panel { max-height: 70vh; overflow-y: auto; scroll-padding-top: 3rem; }
}
.row { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem; white-space: normal; }
.row .quiet, .row input { flex: 1; min-width: 0; }
input, select, button { font: inherit; color: inherit; background: var(--page); border: 1px solid var(--quiet); border-radius: 5px; }
input, select { padding: .4rem .6rem; }
button { padding: .1rem .6rem; font-size: .88rem; cursor: pointer; }
button:hover { border-color: var(--main); }
button[aria-disabled="true"] { opacity: .45; cursor: default; }
button[aria-busy="true"] { border-style: dashed; border-color: var(--main); color: var(--main); cursor: progress; }
button.link { padding: 0; border: 0; background: none; color: var(--main); text-decoration: underline; font-family: ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--main); outline-offset: 1px; }
.flag { color: var(--other); font-weight: 600; }
dialog svg.timeline { max-width: 100%; width: 18rem; }
.mark { padding: 0 .4em; border: 1px solid; border-radius: 4px; font-size: .8rem; }
.why-hidden, .mark.harms, .mark.ignored { color: var(--other); }
.mark.helps, .mark.stopped { color: var(--main); }
.why-hidden + p { color: var(--quiet); }
blockquote { white-space: pre-wrap; margin: .25rem 0; padding-left: .6rem; border-left: 3px solid var(--rule); color: var(--quiet); font-size: .88rem; }
dialog { width: 44rem; max-width: 92vw; padding: 0 1.25rem 1.25rem; scroll-padding-top: 4rem; color: inherit; background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
dialog::backdrop { background: #0008; }
dialog form { float: right; margin-top: 1rem; }
dialog h2 { padding-top: 1.25rem; overflow-wrap: anywhere; }
dialog h2 + * { clear: both; }
dialog h3 { margin: 1rem 0 0; font-size: 1rem; }
#messages { position: fixed; z-index: 3; left: 1rem; bottom: 1rem; max-width: min(44rem, 100vw - 2rem); max-height: 50vh; overflow-y: auto; }
#messages p { flex-wrap: nowrap; padding: .5rem .75rem; color: var(--page); background: var(--ink); border-radius: 6px; }
#messages span { flex: 1; overflow-wrap: anywhere; }
#messages button { color: var(--ink); }
#failures p { background: var(--other); }
@media (max-width: 40rem), (pointer: coarse) {
  .answer summary { padding: 11px 0; }
  input, select, button { min-width: 44px; min-height: 44px; font-size: 1rem; }
}
@media (max-width: 40rem) {
  main { padding-top: 1rem; }
  .card { padding: .75rem; }
  li .row .quiet { flex-basis: 100%; }
  li .row > button { flex: 1; }
}
`;
