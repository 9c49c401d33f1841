"""Starting under systemd, and what follows a stop.

User mode's unit is `substitution-guard.service`. System mode has `substitution-guard@NAME.service`,
and `substitution-guard-agent.service` in the session.

- `guardctl restart`, `guardctl uninstall`, a logout and a shutdown do not lock.
- Any other stop of user mode's guard, or of the agent, locks if it was guarding. Where a bad disk
  leaves that unknown, it locks unless the profile only observes.
- A crash, or up to 45 seconds of being frozen, locks and restarts the service. A run of failures
  locks once, and then only notifies.
- If system mode's service stays down nothing locks, and the agent says so after a minute.

Masking or editing the units does not take that lock away. A shell named `substitution-guard-deputy`
waits outside the unit for the guard or the agent to end, and then locks. Whoever kills it first
gets past user mode. System mode's service then locks through logind, unless logind agrees within 90
seconds, or 10 if there is input, that it was a logout.

Without systemd, `~/.config/autostart/substitution-guard.desktop` starts a script that restarts the
guard, and gives up after ten starts in five minutes. There is no sandbox then.
"""
