# Substitution Guard's hook for zsh. In ~/.zshrc:  source /path/to/guard.zsh
#
# It reports the name of the program that starts each command line, and nothing else of the line.

[[ -o interactive ]] || return 0

# The user's options and aliases change how zsh parses, so the rest is read again without them.
# Functions that are defined so also run without them.
if [[ ${1-} != --with-default-options ]]; then
    builtin emulate -R zsh -o no_aliases -c 'source "${(%):-%x}" --with-default-options'
    return
fi

zmodload -F zsh/datetime p:EPOCHREALTIME

__substitution_guard_send() {
    setopt local_options extended_glob
    local -a words=(${(z)1})
    while [[ $words[1] == [[:alpha:]_][[:alnum:]_]#(+|)=* ]]; do
        # An array's values follow as words of their own.
        [[ $words[1] == *=\( ]] && return
        shift words
    done
    local word=${(Q)words[1]}
    [[ $word == \~/* ]] && word=$HOME$word[2,-1]
    local -a meanings=(${(f)"$(builtin whence -wa -- "$word")"})
    [[ -n ${(M)meanings:#"$word: "(alias|builtin|command|function|hashed)} ]] || return
    local name=${${word:t}//[^[:print:]]/_}
    name=${name//(#m)[\"\\]/\\$MATCH}
    builtin print -r -- '{"t":'$EPOCHREALTIME',"kind":"command","name":"'$name'"}' |
        command guardctl feed
}

# Started from a subshell, so that the shell has no job to announce and $! stays the user's.
__substitution_guard_hook() {
    (__substitution_guard_send "${1:-$3}" </dev/null &>/dev/null &!)
}

autoload -Uz add-zsh-hook
add-zsh-hook preexec __substitution_guard_hook
