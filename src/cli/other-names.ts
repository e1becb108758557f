/** Words that people bring from other tools, and what does that job here. */
const ADVICE: [words: string, advice: string][] = [
  [
    "remove rm delete del drop forget",
    "`ace revert ID` takes a bullet out, and `ace list` shows the ids.",
  ],
  [
    "undo rollback reset restore",
    "`ace revert COMMIT` undoes a change, and `ace log` lists the changes.",
  ],
  [
    "reject decline deny",
    "`ace review --reject ID` rejects a lesson that waits, and `ace revert ID` one that is in the playbook.",
  ],
  [
    "accept approve",
    "`ace review --accept ID` accepts a lesson that waits, and `ace review` steps through them all.",
  ],
  ["pending queue", "`ace review` lists what waits for you, and `ace status` the queue too."],
  ["reword rewrite modify change amend", "`ace edit ID --text TEXT` rewords a bullet."],
  [
    "update refresh",
    "`ace edit ID` changes a bullet, `ace learn --sessions` learns from new sessions, and `ace sync` updates the review branches.",
  ],
  ["pin unpin", "`ace edit ID --pin` pins a bullet, and --no-pin frees it."],
  ["tag move mv", "`ace edit ID` takes --tag, --section and --paths."],
  ["new create insert remember", "`ace add TEXT` adds a bullet, and `ace init` makes a playbook."],
  ["upvote downvote", "`ace vote ID helpful` or `ace vote ID harmful` adds a vote."],
  [
    "history blame why explain",
    "`ace log` lists the playbook's changes, and `ace show ID` tells one bullet's story.",
  ],
  [
    "search find grep query",
    "`ace render --query TEXT` gives the bullets that bear on a text, and `ace list` all of them.",
  ],
  ["ls", "`ace list` lists the bullets."],
  [
    "export print cat dump",
    "`ace render` prints the playbook. It takes --format for another ACE tool, and --into FILE for an agent.",
  ],
  [
    "push publish pr",
    "`git push` sends what is committed on your branch, and `ace sync --pr` opens a pull request for what waits.",
  ],
  ["pull fetch", "`git pull` brings your team's lessons. Then `ace sync` drops what has landed."],
  [
    "install start configure config",
    "`ace setup` takes you through every step, and `ace hook install AGENT` installs only the hooks.",
  ],
  ["uninstall", "`ace hook uninstall AGENT` takes an agent's hooks out."],
  ["hooks", "`ace hook status` lists the hooks, and `ace hook install AGENT` adds them."],
  [
    "doctor info health stats",
    "`ace status` says how things stand and what to type next, and `ace check` finds faults in a playbook.",
  ],
  ["lint validate verify fix", "`ace check` finds faults in a playbook, and --fix mends some."],
  ["prune dedupe clean compact gc", "`ace refine` proposes merges, prunes and rewordings."],
  ["merge", "`ace refine` merges bullets that agree, and `ace resolve` ends a Git conflict."],
  ["dashboard ui web", "`ace serve` has a dashboard, and `ace report` writes a page."],
  ["version", "`ace --version` gives the version."],
];

/** Undefined for a command of ace's, and for a word that may be a slip of the fingers. */
export function adviceFor(word: string): string | undefined {
  const advice = ADVICE.find(([words]) => words.split(" ").includes(word.toLowerCase()))?.[1];
  return advice && `There is no command ${word}. ${advice}`;
}
