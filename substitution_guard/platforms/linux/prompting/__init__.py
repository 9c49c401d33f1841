"""Asking for the PIN on a desktop: the rules, and the dialogs that can show them.

The guard's own prompt is a GTK window on X11, a GTK overlay on most of Wayland, and the shell's own
on GNOME. GTK runs in a short-lived process of `/usr/bin/python3`. The screen locks at once if the
prompt dies or does not have the keyboard: an open menu on X11 keeps that, and KWin 5 gives it to a
window that opens. On Plasma the guard's script takes the prompt past focus-stealing prevention.

Until typing has paused for a second, the field takes the rest of an interrupted sentence. Of such
an entry only the end is checked, as many characters as the PIN has. If that cannot be the PIN, it
is no try. So a guesser gets no more guesses, but can find out the PIN's length. A PIN from version
0.2.0 or earlier is found in this way once it has been given on its own.

The prompt is a pinentry, such as `pinentry-gtk2`, `pinentry-qt` or `pinentry-gnome3`, if
`response.pinentry` names one or the guard's own cannot start. On Wayland `pinentry-qt` needs
`qtwayland5` or `qt6-wayland`, and `pinentry-gnome3` needs `gcr`. A pinentry hides nothing and
offers no choices, and on Wayland has ten seconds at most. The screen locks if it does not take the
focus within three seconds, or loses it for one.

Any finger that is enrolled for the account answers too, until three have not matched. A finger is
never the only way in: with no PIN set, or while wrong PINs bar it, an alarm locks. In system mode
the service asks fprintd itself. Enrolling is guarded by polkit's
`net.reactivated.fprint.device.enroll`.

The icon's menu uses the same prompt. Cancelling it there locks nothing, but after three that were
not passed the menu opens no more until the next unlock or passed alarm.
"""
