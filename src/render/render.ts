import { type Bullet, DEFAULT_MARGIN, whyHidden } from "../playbook/bullet.js";
import { indentedText } from "../playbook/bullet-line.js";
import { scopeOf } from "../playbook/scope.js";
import { visible } from "../text/plain.js";
import { firstLine, NO_ID } from "../text/rendered.js";

export interface TextOptions {
  /** Off by default, so that a vote does not break the provider's prompt cache. */
  counters?: boolean;
  /** False leaves out the ids and the request to cite them, so that none reaches a customer. */
  cite?: boolean;
  margin?: number;
}

export function renderBullet(bullet: Bullet, counters = false, cite = true): string {
  const votes = counters ? `helpful=${bullet.helpful} harmful=${bullet.harmful} :: ` : "";
  const start = cite ? `[${bullet.id}]` : NO_ID;
  return `${start} ${votes}${statedScope(bullet)}${indentedText(visible(bullet.text))}`;
}

/** What stands before the text of a bullet with a scope. As code, no `*` is taken for emphasis. */
export function statedScope(bullet: Pick<Bullet, "flags">): string {
  const globs = scopeOf(bullet).map((glob) => `\`${visible(glob).replaceAll("`", "?")}\``);
  return globs.length > 0 ? `(only for ${globs.join(", ")}) ` : "";
}

/** Bullets with no section come first, where no other section's heading stands over them. */
export function bySection(bullets: readonly Bullet[]): Map<string, Bullet[]> {
  const sections = new Map<string, Bullet[]>([["", []]]);
  for (const bullet of bullets) {
    const members = sections.get(bullet.section);
    if (members) members.push(bullet);
    else sections.set(bullet.section, [bullet]);
  }
  if (sections.get("")?.length === 0) sections.delete("");
  return sections;
}

/**
 * Keeps the order given, with a heading wherever the section changes, since "Force-push to main"
 * means the opposite without its "Don't". A bullet added at the end changes nothing above it.
 */
export function listWithHeadings(
  bullets: readonly Bullet[],
  counters = false,
  cite = true,
): string {
  return bullets
    .map((bullet, at) => {
      const line = renderBullet(bullet, counters, cite);
      if (bullet.section === (bullets[at - 1]?.section ?? "")) return line;
      return `### ${visible(bullet.section) || "(no section)"}\n${line}`;
    })
    .join("\n");
}

export interface Rendered {
  /** Empty when there is no bullet to show. */
  text: string;
  shown: Bullet[];
}

export function render(
  bullets: readonly Bullet[],
  { counters, cite, margin = DEFAULT_MARGIN }: TextOptions = {},
): Rendered {
  const shown = bullets.filter((bullet) => whyHidden(bullet, margin) === null);
  const text =
    shown.length > 0
      ? `${[firstLine(cite), ...sectionsAsText(shown, counters, cite)].join("\n\n")}\n`
      : "";
  return { text, shown };
}

export function sectionsAsText(
  bullets: readonly Bullet[],
  counters = false,
  cite = true,
): string[] {
  return [...bySection(bullets)].map(([title, members]) =>
    [
      ...(title ? [`## ${visible(title)}`] : []),
      ...members.map((bullet) => renderBullet(bullet, counters, cite)),
    ].join("\n"),
  );
}
