import { type Bullet, whyHidden } from "../../playbook/bullet.js";
import { describeFlags } from "../../playbook/scope.js";
import { bySection } from "../../render/render.js";
import { describeRejection, type Rejection } from "../../store/rejection-entry.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { counted, oneLine } from "../../text/plain.js";
import { indented, paint } from "./style.js";

const WHY_HIDDEN = {
  held: "hidden until a person approves it",
  deprecated: "hidden because it was retired",
  harmful: "hidden because it was voted down",
};

function describeBullet(bullet: Bullet, margin: number): string {
  const { id, helpful, harmful, flags, tags, text } = bullet;
  const hidden = whyHidden(bullet, margin);
  const marks = describeFlags([...flags, ...(tags.length > 0 ? [`tags=${tags.join(",")}`] : [])]);
  const head = [
    paint.cyan(`[${id}]`),
    paint.dim(`helpful=${helpful} harmful=${harmful}`),
    ...marks.map((mark) => paint.yellow(oneLine(mark))),
    ...(hidden ? [paint.red(`(${WHY_HIDDEN[hidden]})`)] : []),
  ];
  return `  ${head.join(" ")}\n${indented(text, 4)}`;
}

export function describeBullets(
  bullets: readonly Bullet[],
  margin: number,
  asked: HintOptions = {},
): string {
  if (bullets.length === 0)
    return `The playbook has no bullets yet. ${hint("learn", asked)} and ${hint("add", asked)} make them.`;
  const sections = [...bySection(bullets)].map(([title, members]) =>
    [
      paint.bold(oneLine(title) || "No section"),
      ...members.map((bullet) => describeBullet(bullet, margin)),
    ].join("\n"),
  );
  const hidden = bullets.filter((bullet) => whyHidden(bullet, margin)).length;
  const total = `${counted(bullets.length, "bullet")}${hidden > 0 ? `, ${hidden} hidden from the prompt` : ""}.`;
  return [...sections, total].join("\n\n");
}

export function describeRejections(rejections: readonly Rejection[]): string {
  const entries = rejections.map(
    (each) =>
      `${paint.red(`[${each.id}]`)} ${paint.dim(describeRejection(each))}\n${indented(each.text, 2)}`,
  );
  return entries.join("\n\n") || "Nothing has been rejected.";
}
