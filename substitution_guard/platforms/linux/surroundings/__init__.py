"""What is around the machine.

Wi-Fi is never scanned for. What NetworkManager or iwd already knows is read when it changes, and
every five minutes. iwd may answer only the group `netdev`, or on Arch `network`. GeoClue answers
only a user who runs one of its agents: GNOME Shell, or its `demos/agent`.

Companions and tethers have ids, in which `*` matches anything. The ids are kept in the profile, and
never logged.

- `bluetooth:ADDRESS` is near while BlueZ has it paired and connected, and has left after 5 seconds
  with no link. While the screen is unlocked, one that is named in full is reconnected, ever less
  often, down to every five minutes. Bluetooth Low Energy has not been tried.
- `usb:VENDOR:PRODUCT:SERIAL` is near while it is plugged in. With no serial number, pulling any
  device of that make counts. So does a hub that resets.
- `cord` is near while UPower has power at any inlet.

What has not been seen since the guard started cannot leave. What goes during a suspend, in the 10
seconds after it, or with BlueZ or UPower, counts as a long pause and locks nothing. `guardctl
pause` heeds neither companions nor tethers.
"""
