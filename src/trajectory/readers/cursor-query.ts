import { anyOf } from "../../text/plain.js";

const TAG = /<([a-z][\w-]{0,60})(?: [^>\n]{0,500})?>/g;
// Cursor sends these itself, wrapped as if they had been typed.
const CURSORS_OWN = anyOf(
  /^Briefly inform the user about the task result/,
  /^Perform any necessary follow-up actions/,
  /^If the available MCP tools do not fully support/,
  /^You are the forked subagent/,
  /^Execute the selected diff-tab/,
  /^Implement the plan as specified, it is attached/,
);

/** What a person typed in one of Cursor's turns, which also hold rules, files and notices in tags. */
export function cursorQuery(turn: string): string {
  const query = queryIn(turn).trim();
  // The order to carry out a plan stands below the plan's title.
  const opening = query.slice(0, 500).split(/\n+/, 2);
  return opening.some((line) => CURSORS_OWN.test(line)) ? "" : query;
}

function queryIn(turn: string): string {
  const unclosed = new Set<string>();
  let at = 0;
  for (const { 0: opening, 1: tag = "", index } of turn.matchAll(TAG)) {
    // An attached file may hold a query's tags too.
    if (index < at || unclosed.has(tag)) continue;
    const closing = turn.indexOf(`</${tag}>`, index);
    if (tag === "user_query")
      return turn.slice(index + opening.length, closing < 0 ? undefined : closing);
    if (closing >= 0) at = closing;
    else if (unclosed.add(tag).size > 100) break;
  }
  return turn.trimStart().startsWith("<") || turn.includes("<user_query>") ? "" : turn;
}
