# Completes the commands, options, blocks and metrics of ridge, and otherwise file names.
# shellcheck shell=bash

_ridge() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ridge ridge rocprof-compute
