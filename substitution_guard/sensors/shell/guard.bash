# Substitution Guard's hook for bash 4.4 or later. In ~/.bashrc:  source /path/to/guard.bash
#
# It reports the name of the program that starts each command line, and nothing else of the line.

[[ $- == *i* ]] && shopt -q promptvars || return 0

# Print a line's first word after any assignments, unquoted. Nothing in the line is evaluated, and
# where the syntax is too intricate to be sure of a word's end, nothing is printed.
__substitution_guard_first_word() {
    local line=$1 word='' start
    local bare='^[^][:space:];&|<>(){}"'\''`\\$]+' escaped='^\\(.)' single="^'([^']*)'"
    local double='^"([^"`\\({]*)"' expansion='^\$([[:alnum:]_]|[{(][^(){}"'\''`\\]*[)}])'
    while line=${line#"${line%%[![:space:]]*}"} && start=$line && [[ $line ]]; do
        word=''
        while [[ $line && $line != [[:space:]\;\&\|\<\>]* ]]; do
            if [[ $line =~ $bare || $line =~ $expansion ]]; then
                word+=${BASH_REMATCH[0]}
            elif [[ $line =~ $escaped || $line =~ $single || $line =~ $double ]]; then
                word+=${BASH_REMATCH[1]}
            else
                return
            fi
            line=${line:${#BASH_REMATCH[0]}}
        done
        [[ $start =~ ^[[:alpha:]_][[:alnum:]_]*\+?= ]] || break
        word=''
    done
    builtin printf %s "$word"
}

# Whether the history's top entry, which has this number, is the line about to run. A line that is
# kept out leaves an older one there. fc knows: its "last" entry is the one before the present line.
__substitution_guard_is_on_top() {
    [[ $(builtin fc -l -1) =~ ^$1[^0-9] ]] || return 0
    # Unless there is none before it. Then the count at the last line tells.
    [[ $(builtin history 2) == "$(builtin history 1)" ]] || return
    if ((__substitution_guard_count)); then
        (($1 >= __substitution_guard_count))
    else # This is the shell's first line, so the entry may be the last session's.
        [[ ! -s $HISTFILE ]]
    fi
}

__substitution_guard_send() {
    local line word name now
    [[ -o history ]] || return
    [[ $(HISTTIMEFORMAT='' builtin history 1) =~ ^\ *([0-9]+)[\ *]\ (.*) ]] || return
    line=${BASH_REMATCH[2]}
    __substitution_guard_is_on_top "${BASH_REMATCH[1]}" || return
    word=$(__substitution_guard_first_word "$line")
    [[ $word == \~/* ]] && word=$HOME${word:1}
    case $(builtin type -t -- "$word") in
        alias | builtin | file | function) name=${word##*/} ;;
        *) return ;;
    esac
    name=${name//[![:print:]]/_}
    name=${name//\\/\\\\}
    name=${name//\"/\\\"}
    # EPOCHREALTIME is new in bash 5, and follows the locale's decimal mark.
    now=${EPOCHREALTIME/[!0-9]/.}
    [[ $now ]] || builtin printf -v now '%(%s)T' -1
    builtin printf '{"t":%s,"kind":"command","name":"%s"}\n' "$now" "$name" | command guardctl feed
}

__substitution_guard_hook() {
    builtin set +euk
    __substitution_guard_send </dev/null &>/dev/null &
}

# PS0 is expanded once a line has been read. Unlike a DEBUG trap it displaces nothing of the
# user's, and its subshell cannot change $? or $_. The empty substring keeps the history's count.
if [[ ${PS0-} != *__substitution_guard_hook* ]]; then
    __substitution_guard_count=0
    PS0=${PS0-}'$(__substitution_guard_hook 2>/dev/null)'
    PS0+='${HISTCMD:0:(__substitution_guard_count = HISTCMD, 0)}'
fi
