export interface RenderArguments {
  playbook?: string;
  counters?: boolean;
}

/** Reads the commonest forms of `ace render`. Null leaves anything else to the full parser. */
export function plainRenderArguments(given: readonly string[]): RenderArguments | null {
  const [command, ...args] = given;
  if (command !== "render") return null;
  const parsed: RenderArguments = {};
  for (let at = 0; at < args.length; at++) {
    if (args[at] === "--counters") parsed.counters = true;
    else if (/^(-p|--playbook)$/.test(args[at] ?? "") && /^[^-]/.test(args[at + 1] ?? ""))
      parsed.playbook = args[++at];
    else return null;
  }
  return parsed;
}
