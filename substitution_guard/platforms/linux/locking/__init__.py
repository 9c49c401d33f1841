"""Locking, and seeing that the screen is locked.

These ways are tried in order, until one is confirmed: the profile's `lock_command`, logind's
`Lock`, GNOME's or KDE's screensaver service, and an installed locker. A lock must be seen within
two seconds. A command that keeps running passes for a lock, until 100 keys, or on X11 four seconds
of pointing, show that it is none.

A lock is seen by logind's `LockedHint`, by the locker's window on X11, by Hyprland's or COSMIC's
own notice, or by the process of swaylock, hyprlock, waylock or gtklock. Where it may go unseen, as
with Quickshell under sway, input is judged but not learnt until the PIN, an unlock, a change of
focus or 1,000 keys. A password typed at an unseen lock screen that the guard did not ask for is
measured like other typing.

If nothing locks, the owner is told, and it is tried again at gaps of up to 15 seconds, or a minute
with no input. After eight tries, or two locks that ended with no password, a retry first asks for
the PIN. The PIN, an unlock, a pause, `observe` or a reboot ends that. Restarting the guard does
not.

An unlock restores the confidence only if the lock was seen, and needed a password: four keys or
more were typed at it, and it was still there a second after the first. A finger that fprintd has
matched counts too. Otherwise:

- A lock that ended with neither counts as a long pause. If an alarm caused it, the PIN is asked
  for. With no PIN or no prompt, alarms rest for two minutes, so that the owner is not locked out in
  a loop.
- A lock that lasted under a second, or whose locker was killed, has failed. The killing cannot be
  seen before Linux 6.15, nor of slock or a desktop's own locker.
- User mode on Wayland sees no keys, so it goes by the lockers' settings, such as `--grace` and
  Plasma's "Never require password".
"""
