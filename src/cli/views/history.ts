import { describeFlags } from "../../playbook/scope.js";
import type { Change } from "../../store/history.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { oneLine } from "../../text/plain.js";
import { originOf, type Story, staleNote, WHY_HIDDEN } from "../../workflows/story.js";
import { describeOp } from "./ops.js";
import { indented, lines, paint, shortCommit } from "./style.js";

export function describeChange(change: Change): string[] {
  const title = `${paint.yellow(shortCommit(change.commit))} ${change.date.slice(0, 10)} ${oneLine(originOf(change))}`;
  return [title, ...change.ops.flatMap(describeOp)];
}

export function describeStory(story: Story, asked: HintOptions = {}): string[] {
  const { id, bullet, confidence, seenAgain, hidden, pendingOn, effect, history } = story;
  const events = history.flatMap((change) => ["", ...describeChange(change)]);
  if (!bullet) return [`${paint.bold(`[${id}]`)} is no longer in the playbook.`, ...events];
  const stale = staleNote(story);
  const facts = [
    bullet.section,
    `helpful ${bullet.helpful}${seenAgain > 0 ? ` (${seenAgain} only seen again)` : ""}, harmful ${bullet.harmful}`,
    `confidence ${confidence?.toFixed(2)}`,
    ...describeFlags(bullet.flags),
    bullet.tags.length > 0 ? `tags: ${bullet.tags.join(", ")}` : "",
  ];
  return lines(
    `${paint.bold(`[${id}]`)} ${paint.dim(oneLine(facts.filter(Boolean).join(" · ")))}`,
    indented(bullet.text, 2),
    hidden && `  ${paint.yellow(WHY_HIDDEN[hidden])}`,
    stale && `  ${paint.yellow(oneLine(stale))}`,
    pendingOn && `  ${paint.yellow(`It waits for review on ${pendingOn}.`)}`,
    effect
      ? `  Effect: ${paint.bold(effect.verdict)}, ${effect.summary}.`
      : paint.dim(
          `  Effect: not measured yet, as no run is on record. ${hint("learn", asked)} records runs, and ${hint("effect LOGS", asked)} measures without that.`,
        ),
    ...(events.length > 0 ? events : ["", "No commit tells where it came from."]),
  );
}
