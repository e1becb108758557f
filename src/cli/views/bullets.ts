import type { Bullet } from "../../playbook/bullet.js";
import { bySection } from "../../render/render.js";
import { describeRejection, type Rejection } from "../../store/rejection-entry.js";
import { counted, oneLine } from "../../text/plain.js";
import { indented, paint } from "./style.js";

function describeBullet({ id, helpful, harmful, flags, tags, text }: Bullet): string {
  const marks = [...flags, ...(tags.length > 0 ? [`tags=${tags.join(",")}`] : [])];
  const head = [
    paint.cyan(`[${id}]`),
    paint.dim(`helpful=${helpful} harmful=${harmful}`),
    ...marks.map((mark) => paint.yellow(oneLine(mark))),
  ];
  return `  ${head.join(" ")}\n${indented(text, 4)}`;
}

export function describeBullets(bullets: readonly Bullet[]): string {
  if (bullets.length === 0)
    return "The playbook has no bullets yet. `ace learn` and `ace add` make them.";
  const sections = [...bySection(bullets)].map(([title, members]) =>
    [paint.bold(oneLine(title) || "No section"), ...members.map(describeBullet)].join("\n"),
  );
  return [...sections, `${counted(bullets.length, "bullet")}.`].join("\n\n");
}

export function describeRejections(rejections: readonly Rejection[]): string {
  const entries = rejections.map(
    (each) =>
      `${paint.red(`[${each.id}]`)} ${paint.dim(describeRejection(each))}\n${indented(each.text, 2)}`,
  );
  return entries.join("\n\n") || "Nothing has been rejected.";
}
