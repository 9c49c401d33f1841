"""A phone for the guest: a second emulated controller, paired through the real bluetoothd."""

import shlex

from .laptop import patiently

OWN_ADDRESS, ADDRESS = "00:AA:01:00:00:00", "00:AA:01:01:00:01"
_DEVICE = f"org.bluez /org/bluez/hci0/dev_{ADDRESS.replace(':', '_')} org.bluez.Device1"
# A link lasts only while something uses it, here a channel to the service directory.
_HOLD_LINK = f"""import signal, socket
link = socket.socket(socket.AF_BLUETOOTH, socket.SOCK_SEQPACKET, socket.BTPROTO_L2CAP)
link.bind(("{ADDRESS}", 0))
link.connect(("{OWN_ADDRESS}", 1))
signal.pause()
"""
_PAIR = f"btmgmt -i 0 io-cap 3; btmgmt -i 1 io-cap 3; btmgmt -i 0 pair -c 3 -t 0 {ADDRESS}"


class Phone:
    def __init__(self, laptop):
        self._laptop = laptop
        patiently(self._start_controllers, "the controllers")
        for index in (0, 1):
            patiently(lambda at=index: self._set(at, "Powered b true"), "the radios")
        assert self._set(1, "Alias s CanaryPhone") and self._set(1, "Discoverable b true")
        assert self._set(0, "Discoverable b true")
        # btmgmt needs a terminal that stays open.
        laptop.root(f"script -qec {shlex.quote(_PAIR)} /dev/null < <(sleep 120)")
        patiently(lambda: self._is("Paired"), "the pairing")

    def come(self):
        hold = f"systemd-run --collect --unit=phone python3 -c {shlex.quote(_HOLD_LINK)}"
        patiently(lambda: not self._is("Connected"), "the last link to end")
        self._laptop.root(f"systemctl stop phone; {hold}")
        patiently(lambda: self._is("Connected"), "the link")

    def go(self):
        self._laptop.root("systemctl stop phone")

    def switch_laptops_radio(self, is_on):
        patiently(lambda: self._set(0, f"Powered b {is_on:d}"), "the radio")
        assert not is_on or self._set(0, "Discoverable b true")

    def _start_controllers(self):
        """On a busy host btvirt may answer too late, and the kernel gives a controller up."""
        start = "modprobe hci_vhci && systemd-run --collect --unit=btvirt btvirt -l2"
        self._laptop.root(f"systemctl stop btvirt; {start} && sleep 10")
        return all(self._set(index, "Pairable b true") for index in (0, 1))

    def _set(self, index, setting):
        adapter = f"org.bluez /org/bluez/hci{index} org.bluez.Adapter1"
        return self._laptop.succeeds(f"busctl set-property {adapter} {setting}")

    def _is(self, what):
        return self._laptop.attempt(f"busctl get-property {_DEVICE} {what}")[1] == "b true"
