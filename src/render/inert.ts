const CODE_SPAN = /((?<![`\\])`[^`\n]+`(?!`))/;

/**
 * A rendered playbook for a file that a coding agent loads, where `@path` imports a file, and in a
 * skill ``!`command` `` runs and `$0` is replaced. Each bullet becomes a list item.
 */
export function forInstructionFile(rendered: string, isSkill: boolean): string {
  const text = rendered
    .split("\n")
    .map((line) => `${line.startsWith("[") ? "- " : ""}${inertOnce(line)}`)
    .join("\n")
    .replace(/(?<!\w)!(?=`)|~~~(?=!)|\bace:(?=begin|end)/g, "$& ");
  return isSkill ? text.replace(/(?<!\\)\\*\$(?=ARGUMENTS|\d|\{CLAUDE_)/g, "\\$") : text;
}

const MOST_REMEMBERED = 20_000;
const inertLines = new Map<string, string>();

/** A block is written again for each delta, and nearly all of its lines are as they were. */
function inertOnce(line: string): string {
  const known = inertLines.get(line);
  if (known !== undefined) return known;
  if (inertLines.size >= MOST_REMEMBERED) inertLines.clear();
  const inert = inertLine(line);
  // Copies, since a slice keeps the whole render in memory.
  inertLines.set(structuredClone(line), structuredClone(inert));
  return inert;
}

/**
 * An `@` is safe only inside a code span, so every reader must agree where those are. Only the
 * plainest are kept, and nothing is left that could pair with a backtick or swallow one.
 */
function inertLine(line: string): string {
  const plain = (text: string): string =>
    text
      .replace(/`{3,}/g, (fence) => "~".repeat(fence.length))
      .replaceAll("`", "'")
      .replace(
        /(?<![\p{L}\p{N}])@\S{0,9999}[^\s.,;:)]|(?<!\S)@\S{1,9999}/gu,
        (word) => `\0${word}\0`,
      )
      .split("\0")
      .map((piece, at) => (at % 2 === 1 ? `\`${piece}\`` : withoutMarkup(piece)))
      .join("");
  return line
    .split(CODE_SPAN)
    .map((piece, at) => (at % 2 === 1 ? piece : plain(piece)))
    .join("")
    .replaceAll("``", "` `");
}

function withoutMarkup(text: string): string {
  return text
    .replace(/(?<![\w])<(?=[a-z!/?])|<(?=[a-z!/?])(?![\w ,.|[\]]+>)/gi, "&lt;")
    .replaceAll("](", "] (")
    .replace(/\\$/, "\\ ");
}
