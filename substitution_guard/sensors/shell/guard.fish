# Substitution Guard's hook for fish 3.1 or later. In ~/.config/fish/config.fish:
#     source /path/to/guard.fish
#
# It reports the name of the program that starts each command line, and nothing else of the line.

status is-interactive; or return 0

function __substitution_guard_hook --on-event fish_preexec
    printf %s $argv[1] | read --local --null --tokenize --list words
    while string match --quiet --regex '^\w+=' -- $words[1]
        set --erase words[1]
    end
    set --local word (string replace --regex '^~(?=/)' -- "$HOME" $words[1])
    set --query word[1]; and type --quiet -- "$word"; or return 0
    set --local name (string replace --all --regex '\p{C}' _ -- "$word" |
        string replace --regex '.*/' '' | string replace --all \\ \\\\ | string replace --all '"' '\"')
    # fish has neither a clock nor subshells. sh leaves it no job, and $last_pid stays the user's.
    command sh -c '
        printf "{\"t\":%s,\"kind\":\"command\",\"name\":\"%s\"}\n" "$(date +%s)" "$1" |
            guardctl feed &' sh "$name" </dev/null &>/dev/null
end
