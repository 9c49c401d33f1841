#compdef guardctl
# The script must come from the installed click, whose versions differ in what they send it.
eval "$(guardctl completion zsh)"
_guardctl_completion "$@"
