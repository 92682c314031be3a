# Bash completion for barecycle. Where it offers nothing, bash offers file names.
# shellcheck shell=bash

_barecycle() {
    local -A words=(
        # @WORDS@
    )
    local word=$2 option=$3 command=${COMP_WORDS[1]} offered=

    # Bash splits --on=qemu into three words.
    if [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        offered=${words[barecycle]}
    elif [[ $word == -* ]]; then
        offered=${words[$command]-}
    else
        offered=${words[$command$option]-}
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}

complete -o default -F _barecycle barecycle
