import { readFileSync } from "node:fs";
import { Hono } from "hono";
import * as z from "zod";
import { reportSections } from "../../report/sections.js";
import { STYLE } from "../../report/style.js";
import { snapshotAt } from "../../store/snapshot.js";
import { openStore } from "../../store/store.js";
import { builtFile } from "../../system/own-paths.js";
import { bulletsForAgent, type Reader } from "../../workflows/render.js";
import { report } from "../../workflows/report.js";
import { openReview } from "../../workflows/review/review.js";
import { show } from "../../workflows/story.js";
import { queryAs } from "../http/exchange.js";
import { type EffectLine, effectsFor } from "./effects.js";
import { listBullets, SORTS } from "./listing.js";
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

const PAGE = z.object({ page: z.coerce.number().int().positive().default(1) });
const LISTING = PAGE.extend({
  query: z.string().default(""),
  sort: z.enum(SORTS).default("playbook"),
  /** The session's version, as the browser last saw it. */
  version: z.string().optional(),
});

/** The server writes each panel, so all text goes through the one template that escapes it. */
export function dashboardRoutes(options: Reader): Hono {
  // Effects are worked out from every run, which is too slow to repeat for each letter typed.
  let known: { version?: string; effects: Map<string, EffectLine> } | undefined;
  const effectsAt = async (version?: string): Promise<Map<string, EffectLine>> => {
    if (!version || known?.version !== version)
      known = { version, effects: await effectsFor(options) };
    return known.effects;
  };
  return new Hono()
    .get("/bullets", async ({ req, html }) => {
      const { query, sort, page, version } = queryAs(LISTING, req);
      const { bullets, margin } = await bulletsForAgent(options);
      const { history } = await snapshotAt(await openStore(options), "HEAD");
      const effects = await effectsAt(version);
      const found = listBullets(
        { bullets, margin, changes: history.changes, effects },
        query,
        sort,
      );
      return html(bulletsPanel(found, bullets.length, page).markup);
    })
    .get("/story/:id", async ({ req, html }) =>
      html(storyPanel(await show(options, req.param("id")), queryAs(PAGE, req).page).markup),
    )
    .get("/pending", async ({ req, html }) => {
      const { items } = await openReview(await openStore(options), {});
      return html(pendingPanel(items, queryAs(PAGE, req).page).markup);
    })
    .get("/report", async ({ html }) => html(reportSections(await report(options)).markup));
}
