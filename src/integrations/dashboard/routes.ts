import { readFileSync } from "node:fs";
import { Hono } from "hono";
import type { Bullet } from "../../playbook/bullet.js";
import { matching } from "../../render/select.js";
import { reportSections } from "../../report/sections.js";
import { STYLE } from "../../report/style.js";
import { openStore } from "../../store/store.js";
import { builtFile } from "../../system/own-paths.js";
import { folded } from "../../text/plain.js";
import { find } from "../../workflows/find.js";
import type { Reader } from "../../workflows/render.js";
import { report } from "../../workflows/report.js";
import { openReview } from "../../workflows/review/review.js";
import { seenAgainAtHead, show } from "../../workflows/story.js";
import { bulletsPanel, pendingPanel, storyPanel } from "./panels.js";
import { DASHBOARD_STYLE, SHELL } from "./shell.js";

/** These hold nothing from the repository, so a browser may load them with no token. */
export function shellRoutes(): Hono {
  const [css, script] = [{ "content-type": "text/css" }, { "content-type": "text/javascript" }];
  return new Hono()
    .get("/", ({ html }) => html(SHELL.markup))
    .get("/dashboard.css", ({ body }) => body(STYLE.markup + DASHBOARD_STYLE, 200, css))
    .get("/dashboard.js", ({ body }) =>
      body(readFileSync(builtFile("dashboard.js"), "utf8"), 200, script),
    );
}

/** The server writes each panel, so all text goes through the one template that escapes it. */
export function dashboardRoutes(options: Reader): Hono {
  return new Hono()
    .get("/bullets", async ({ req, html }) => {
      const bullets = asTyped(await find(options), req.query("q") ?? "");
      return html(bulletsPanel(bullets, await seenAgainAtHead(options)).markup);
    })
    .get("/story/:id", async ({ req, html }) =>
      html(storyPanel(await show(options, req.param("id"))).markup),
    )
    .get("/pending", async ({ html }) =>
      html(pendingPanel((await openReview(await openStore(options), {})).items).markup),
    )
    .get("/report", async ({ html }) => html(reportSections(await report(options)).markup));
}

/** A word that is only half typed matches none by relevance, so plain containment counts too. */
function asTyped(bullets: readonly Bullet[], typed: string): Bullet[] {
  const wanted = folded(typed);
  const containing = bullets.filter(({ id, text }) => folded(id + text).includes(wanted));
  return [...new Set([...matching(bullets, typed), ...containing])];
}
