"""Keys and pointer, from the kernel or from X11.

User mode on X11 reads XInput 2.2 raw events, and refuses Xwayland and a `DISPLAY` on another host.
Otherwise the guard reads evdev.

- It never grabs a device, and holds them open only while the owner's session has the seat. Under a
  lock it passes on only the times of key presses, to notice a lock that is not real.
- A device is known by its name, so it keeps its model through replugging, and between X11 and
  Wayland. All the keyboards behind a remapper such as keyd or kmonad share one model.
- A mouse is read as often as its rate needs, up to 8,000 Hz. If the kernel drops reports, only that
  device's stroke or timing is left out.
- Sixteen keys within half a second are injected, unless a stalled link had queued them. After a
  keyboard's queue overflows, three keys within 30 ms are enough.
- Fingers on a touchpad or screen become moves, clicks and scrolls. Pens and palms are ignored, and
  positions are not kept.
"""
