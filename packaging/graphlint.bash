# Bash completion for graphlint. It asks the command for its options and rules, so it never falls behind.
# shellcheck shell=bash

_graphlint() {
  local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]}
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' index kind

  # What follows -- is another program's command line.
  for ((index = 2; index < COMP_CWORD; index++)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((index + 1))
    elif ((COMP_CWORD == index + 1)); then
      mapfile -t COMPREPLY < <(compgen -c -- "$current")
    fi
    return 0
  done

  # Bash splits --option=value into three words.
  if [[ $current == = ]]; then
    current=''
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')"
  elif [[ $previous == --fail-on ]]; then
    choices='error warning note never'
  elif [[ $previous == --probe ]]; then
    choices='progress values footprints'
  elif [[ $previous == --operators ]]; then
    choices='auto all none'
  elif [[ $previous == --format && $command == explain ]]; then
    choices='text markdown man'
  elif [[ $previous == --kind ]]; then
    for kind in $("$program" events --list-kinds 2>/dev/null); do choices+=" ${current%"${current##*,}"}$kind"; done
  elif [[ $current == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-[a-z],\)\? *\(--[a-z-]*\).*/\2/p')
  elif [[ $command == explain ]]; then
    choices=$("$program" explain 2>/dev/null | cut -d ' ' -f 1)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _graphlint graphlint
