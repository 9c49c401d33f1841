# Makes a Termux session a guarded shell that reports its commands. `guardctl setup` fills it in,
# and prints the line for ~/.bashrc or ~/.zshrc.

case $- in *i*) ;; *) return 0 ;; esac
# A shell that was given a command, as in `bash -ic`, would be replaced before it ran it.
[ -z "${BASH_EXECUTION_STRING:-}${ZSH_EXECUTION_STRING:-}" ] || return 0
# Whoever comes by ssh has proved themselves, and types on another keyboard.
[ -z "${SSH_CONNECTION:-}" ] && [ -t 0 ] && [ -t 1 ] || return 0
@PLACES@

if [ -z "${GUARDCTL_SHELL:-}" ]; then
    if guardctl shell --help >/dev/null 2>&1; then
        # Termux starts login shells, and this one is replaced before it has read ~/.profile.
        if { [ -n "${BASH_VERSION:-}" ] && shopt -q login_shell; } ||
            { [ -n "${ZSH_VERSION:-}" ] && [[ -o login ]]; }; then
            exec guardctl shell -- "${SHELL:-sh}" -l
        fi
        exec guardctl shell
    fi
    echo "This shell is not guarded: guardctl cannot start. After a new Python, install it again." >&2
elif [ -n "${BASH_VERSION:-}" ]; then
    . @SCRIPTS@/guard.bash
elif [ -n "${ZSH_VERSION:-}" ]; then
    . @SCRIPTS@/guard.zsh
fi
