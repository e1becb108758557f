import { readFileSync } from "node:fs";
import type { Bullet } from "../../playbook/bullet.js";
import { matching } from "../../render/select.js";
import { reportSections } from "../../report/sections.js";
import { STYLE } from "../../report/style.js";
import { openStore, type StoreOptions } from "../../store/store.js";
import { builtFile } from "../../system/own-paths.js";
import { folded } from "../../text/plain.js";
import { find } from "../../workflows/find.js";
import { report } from "../../workflows/report.js";
import { openReview } from "../../workflows/review/review.js";
import { show } from "../../workflows/story.js";
import { Reply, type Routes } from "../http/exchange.js";
import { bulletsPanel, pendingPanel, storyPanel } from "./panels.js";
import { DASHBOARD_STYLE, SHELL } from "./shell.js";

/** These hold nothing from the repository, so a browser may load them with no token. */
export function shellRoutes(): Routes {
  const file = (type: string, content: Buffer): Reply =>
    new Reply(200, content, { "content-type": `${type}; charset=utf-8` });
  return {
    "GET /": () => SHELL,
    "GET /dashboard.css": () => file("text/css", Buffer.from(STYLE.markup + DASHBOARD_STYLE)),
    "GET /dashboard.js": () => file("text/javascript", readFileSync(builtFile("dashboard.js"))),
  };
}

/** The server writes each panel, so all text goes through the one template that escapes it. */
export function dashboardRoutes(options: StoreOptions): Routes {
  return {
    "GET /bullets": async ({ query }) =>
      bulletsPanel(asTyped(await find(options), query.get("q") ?? "")),
    "GET /story/{id}": async ({ id }) => storyPanel(await show(options, id)),
    "GET /pending": async () =>
      pendingPanel((await openReview(await openStore(options), {})).items),
    "GET /report": async () => reportSections(await report(options)),
  };
}

/** A word that is only half typed matches none by relevance, so plain containment counts too. */
function asTyped(bullets: readonly Bullet[], typed: string): Bullet[] {
  const wanted = folded(typed);
  const containing = bullets.filter(({ id, text }) => folded(id + text).includes(wanted));
  return [...new Set([...matching(bullets, typed), ...containing])];
}
