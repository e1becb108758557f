/** An error of the platform, whose cause is well known and is never a fault in the code under test. */
export interface KnownCause {
  /** The error as a signature has it. */
  name: string;
  error: RegExp;
  cause: string;
  /** The shell gives the error, so it is one failure whatever the program. */
  isOfShell?: true;
  /** The words that may be added to the command or dropped from it, to mend it. */
  remedy?: RegExp;
  /** The whole lesson, if it is the same for any program. `call` is one that met the error. */
  lesson?(call: string): string;
}

export const KNOWN_CAUSES: readonly KnownCause[] = [
  {
    name: "exec format error",
    error:
      /exec format error|cannot execute binary file|bad CPU type|not a valid Win32 application/i,
    cause: "what is built for another system cannot be run here, only compiled",
    remedy: /^(?:-c|--no-run|-o|-run|\S*\/\S*|['"]?\^\$['"]?)$/,
  },
  {
    name: "externally-managed-environment",
    error: /externally.managed.environment/i,
    cause: "the system's Python takes no packages",
    remedy: /^(?:uv|pipx|tool)$/,
  },
  {
    name: "not a terminal",
    error: /not a (?:tty|terminal)|terminal is required/i,
    cause: "there is no terminal here",
    remedy: /^(?:-(?:it|ti|[tTi])|--(?:no-)?tty|--no-pager)$/,
  },
  {
    name: "heap out of memory",
    error: /heap out of memory/i,
    cause: "the default memory limit is too low",
    remedy: /^--max.old.space.size=\d+$/,
  },
  {
    name: "no matches found: <url>",
    error: /no matches found: (?=\S*\?\w+=)/i,
    cause: "zsh takes `?` for a pattern",
    isOfShell: true,
    lesson: (call) =>
      `Quote a URL or an API path that has a \`?\`, as in \`${call} '<url>'\`: otherwise zsh stops with "no matches found".`,
  },
  {
    name: "no matches found: <brackets>",
    error: /no matches found: (?=[^\s*]*\[)/i,
    cause: "zsh takes square brackets for a pattern",
    isOfShell: true,
    lesson: (call) =>
      `Quote an argument that has square brackets, as in \`${call} '<value>'\`: otherwise zsh stops with "no matches found".`,
  },
  {
    name: "no matches found: <pattern>",
    error: /no matches found: /i,
    cause: "zsh runs no command whose pattern matches no file",
    isOfShell: true,
    lesson: () =>
      "The shell is zsh, which skips the whole command, with \"no matches found\", if one `*` pattern matches no file. Quote the pattern and let the program expand it, as in `grep -r --include='*.md'`.",
  },
  {
    name: "read-only variable",
    error: /read-only variable: (?:status|path)\b/i,
    cause: "zsh keeps that name for itself",
    isOfShell: true,
    lesson: () =>
      'The shell is zsh: do not name a variable `status` or `path`, which fails with "read-only variable".',
  },
  {
    name: "listen: operation not permitted",
    error: /\b(?:bind|listen)\b[^\n]{0,60}\b(?:operation not permitted|EPERM)\b/i,
    cause: "the sandbox allows no listening on a port",
    lesson: (call) =>
      `If \`${call}\` cannot listen on a port ("operation not permitted"), the sandbox is the cause, and not the code. Leave the tests as they are, and tell the user.`,
  },
  {
    name: "'&&' is not a valid statement separator",
    error: /'&&' is not a valid statement separator/i,
    cause: "Windows PowerShell has no `&&`",
    isOfShell: true,
    lesson: () =>
      "The shell is Windows PowerShell, which has no `&&`: run commands one at a time, or join them with `;`.",
  },
  {
    name: "BSD sed takes the script for a suffix",
    error:
      /^sed: 1: "[^\n]{0,200}": (?:invalid command code|extra characters at the end|undefined label|command \w expects)/im,
    cause: "this is BSD's sed",
    lesson: () =>
      "`sed` here is BSD's, so edit in place with `sed -i '' …`. A bare `-i` takes the script for a suffix.",
  },
  {
    name: "files were modified by this hook",
    error: /files were modified by this hook/i,
    cause: "a hook has formatted the files",
    lesson: () =>
      "The pre-commit hooks change files, and then stop the commit. When they do, `git add` those files and commit again.",
  },
  {
    name: "not a conventional commit",
    error: /\[(?:type|subject)-empty\]|conventional commits? (?:format|formatting|standard)/i,
    cause: "a hook checks commit messages",
    lesson: () =>
      "Write commit messages as Conventional Commits, such as `fix: handle empty input`. A hook refuses any other.",
  },
];
