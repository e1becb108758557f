import { hasFlag } from "../playbook/bullet.js";
import { render } from "../render/render.js";
import { type Summary, summarise } from "../report/summary.js";
import type { StoreOptions } from "../store/store.js";
import { shellWord } from "../system/own-paths.js";
import { countTokens } from "../text/tokens.js";
import { findingsOn } from "./findings.js";
import { readScoredRuns } from "./measure/score-record.js";
import { readWithPast } from "./rejected.js";

/** From the playbook, its history, and the runs that this clone has made. */
export async function report(options: StoreOptions): Promise<Summary> {
  const { location, playbook, config, store, changes, rejections } = await readWithPast(options);
  const { bullets } = playbook;
  const { text, shown } = render(bullets, config);
  const held = bullets.filter((bullet) => hasFlag(bullet, "held")).length;
  return summarise({
    playbook: location.path,
    findings: await findingsOn(store, { bullets, changes }),
    size: { bullets: bullets.length, rendered: shown.length, tokens: countTokens(text), held },
    bullets,
    changes,
    rejections,
    runs: store ? await readScoredRuns(store) : [],
    text,
    evalCommand: `ace eval TASKS --agent CMD${location.name === "default" ? "" : ` -p ${shellWord(location.name)}`}`,
  });
}
