"""Putting the guard into a Linux desktop, and taking it out again.

Without the Debian package, system mode makes a root-owned copy of the program and of Python, which
gets no updates until `setup --system` is repeated. Installing the package moves running guards to
it, and deletes that copy. Upgrading the package restarts them, and `apt remove` stops them. `apt
purge` also deletes system mode's models, PINs, profiles and account. None of these locks the
screen, or touches a home folder.

System mode takes over user mode's models, PIN and profile, unless an earlier system mode left its
own. The copies for `undo` stay behind.

To add the shell hook by hand, `source` `sensors/shell/guard.bash` (bash 4.4) in `~/.bashrc`,
`sensors/shell/guard.zsh` in `~/.zshrc`, or `sensors/shell/guard.fish` (fish 3.1) in
`~/.config/fish/config.fish`. `sensors/` is in a checkout, and in the installed package. In bash,
source it after anything that sets `PS0`. Lines that `HISTCONTROL` or `HISTIGNORE` keep out of the
history are not reported.
"""
