import { AceError } from "../../errors.js";
import { command } from "../command.js";
import { print } from "../output.js";

// yargs reads SHELL and ZSH_NAME to decide whether to describe each word. With no word to offer,
// both shells go on to file names.
const SCRIPTS = {
  bash: `_ace() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    [[ $word == "\${COMP_WORDS[COMP_CWORD]}"* ]] && COMPREPLY+=("$word")
  done < <(SHELL= ZSH_NAME= "\${COMP_WORDS[0]}" --get-yargs-completions "\${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -o default -F _ace ace git-ace`,
  zsh: `#compdef ace git-ace
_ace() {
  local -a offers
  offers=(\${(f)"$(SHELL=zsh "\${words[1]}" --get-yargs-completions "\${(@)words[1,CURRENT]}" 2>/dev/null)"})
  _describe ace offers || _files
}
if [[ $funcstack[1] == _ace ]]; then
  _ace "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _ace ace git-ace
fi`,
};

export const completionCommand = command({
  usage: "completion [shell]",
  summary: "Print a script that completes commands, options and ids",
  examples: {
    'eval "$(ace completion bash)"': "In ~/.bashrc",
    'eval "$(ace completion zsh)"': "In ~/.zshrc",
  },
  positionals: {
    shell: {
      choices: ["bash", "zsh"] as const,
      describe: "The shell (default: $SHELL)",
    },
  },
  async run({ shell }) {
    const own = process.env.SHELL ?? "";
    if (!shell && /fish|csh/.test(own))
      throw new AceError("usage", "There is completion for bash and zsh only. Name one of them.");
    print(SCRIPTS[shell ?? (own.includes("zsh") ? "zsh" : "bash")]);
  },
});
