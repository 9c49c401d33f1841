"""The process that draws the guard's prompt with GTK 3. overlay.py has what it hears and says.

The system's Python runs this file by itself, so it imports nothing of the guard's. On Wayland each
monitor gets a layer-shell overlay, with the same form in it. On X11 one window, which no window
manager can move, spans them all and grabs the keyboard.
"""

import ctypes
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

IS_X11 = os.environ["GDK_BACKEND"] == "x11"
# The class of its windows, by which the guard knows that they are no locker's.
PROGRAM = "substitution-guard-prompt"
# In seconds. Another program may be about to let go of the keyboard, as when a menu closes.
KEYS_WITHIN = 1.5
# Once it has had the keyboard, a PIN may be under way. This is time to move to another monitor.
KEYS_BACK_WITHIN = 0.5
# The second leaves time for a lock, while nothing more is said.
GUARD_HANGS_AFTER, LOCKED_WITHIN = 4.0, 10.0
LOOKS_EVERY_MS = 100
LONGEST_ENTRY = 4096
ERASE, ENTER = "⌫", "OK"
KEYPAD = (*"123456789", ERASE, "0", ENTER)
# Somebody who was scrolling must change no choice, and a menu would take the keyboard.
IDLE_IN_FIELD = ("Up", "Down", "Left", "Right", "Home", "Page_Up", "Page_Down", "Menu", "F10")

Form = dict[str, Any]


def say(word: str, text: str = "") -> None:
    print(json.dumps([word, text]), flush=True)


try:
    import gi

    gi.require_versions({"Atk": "1.0", "Gdk": "3.0", "Gtk": "3.0", "Pango": "1.0"})
    gi.require_versions({"GdkX11": "3.0"} if IS_X11 else {"GtkLayerShell": "0.1"})
    from gi.repository import GLib

    GLib.set_prgname(PROGRAM)  # Before GTK starts, which it does as it is imported.
    from gi.repository import Atk, Gdk, Gio, Gtk, Pango

    if IS_X11:
        from gi.repository import GdkX11
    else:
        from gi.repository import GtkLayerShell
except (ImportError, ValueError) as error:
    say("unable", f"GTK is missing: {error}")
    sys.exit()


def styled(widget: Any, name: str) -> Any:
    widget.get_style_context().add_class(name)
    return widget


def label(style: str) -> Any:
    wrapping = {"wrap": True, "wrap_mode": Pango.WrapMode.WORD_CHAR, "max_width_chars": 1}
    return styled(Gtk.Label(xalign=0, **wrapping), style)


def box(orientation: Any, spacing: int, *children: Any) -> Any:
    made = Gtk.Box(orientation=orientation, spacing=spacing)
    for child in children:
        made.add(child)
    return made


class Card:
    """The form, as one monitor shows it. All share the text of the field."""

    def __init__(self, prompt: "Prompt", form: Form) -> None:
        self._prompt, self._is_marking = prompt, False
        names = ("title", "heading", "why", "remark", "finger", "countdown")
        texts = self._texts = {name: label(name) for name in names}
        texts["remark"].get_accessible().set_role(Atk.Role.ALERT)
        self.field = self._make_field()
        caption = styled(Gtk.Label(label="PIN", mnemonic_widget=self.field), "caption")
        self._choices = self._make_choices(form["choices"])
        self._time = Gtk.ProgressBar()
        self._time.get_accessible().set_role(Atk.Role.FILLER)  # Or it would be read at each step.
        cancel = Gtk.Button(label=form["cancel"], focus_on_click=False, valign=Gtk.Align.END)
        cancel.connect("clicked", lambda _: say("cancel"))

        down, across = Gtk.Orientation.VERTICAL, Gtk.Orientation.HORIZONTAL
        words = box(down, 6, texts["title"], texts["heading"], texts["why"])
        answer = box(
            down, 6, box(across, 12, caption, self.field), texts["remark"], texts["finger"]
        )
        left = box(down, 14, words, answer, box(down, 2, *self._choices.values()))
        timer = box(down, 6, texts["countdown"], self._time)
        timer.set_hexpand(True)
        top, bottom = box(across, 28, left, self._make_keypad()), box(across, 28, timer, cancel)
        self.widget = styled(box(down, 20, top, bottom), "card")
        self.widget.set_halign(Gtk.Align.CENTER)
        self.widget.set_valign(Gtk.Align.CENTER)
        self.widget.show_all()

    def show(self, form: Form) -> None:
        for name, text in self._texts.items():
            if text.get_text() != form[name]:
                text.set_text(form[name])
                if name == "remark":  # A screen reader speaks an alert as it appears.
                    text.get_accessible().notify_state_change(Atk.StateType.SHOWING, True)
        style = self._texts["remark"].get_style_context()
        (style.add_class if form["is_wrong"] else style.remove_class)("wrong")
        self._time.set_fraction(form["share_left"])
        self.field.get_accessible().set_description(form["why"])
        if self._choices:
            self._is_marking = True
            self._choices[form["choice"]].set_active(True)
            self._is_marking = False

    def _make_field(self) -> Any:
        field = Gtk.Entry(
            buffer=self._prompt.typed,
            visibility=False,
            hexpand=True,
            width_chars=4,
            max_width_chars=26,  # This sets the card's width, where there is room.
            input_purpose=Gtk.InputPurpose.PASSWORD,
            input_hints=Gtk.InputHints.NO_EMOJI,
            im_module="gtk-im-context-simple",  # No input method's process sees the PIN.
        )
        # Its menu would take the keyboard.
        field.connect("button-press-event", lambda _, event: event.triggers_context_menu())
        return field

    def _make_choices(self, labels: dict[str, str]) -> dict[str, Any]:
        buttons: dict[str, Any] = {}
        for key, text in labels.items():
            first = next(iter(buttons.values()), None)
            buttons[key] = button = Gtk.RadioButton(label=text, group=first, focus_on_click=False)
            button.connect("toggled", self._toggled, key)
        return buttons

    def _toggled(self, button: Any, key: str) -> None:
        if button.get_active() and not self._is_marking:
            say("choice", key)

    def _make_keypad(self) -> Any:
        keypad = styled(
            Gtk.Grid(row_spacing=8, column_spacing=8, valign=Gtk.Align.CENTER), "keypad"
        )
        for place, sign in enumerate(KEYPAD):
            button = Gtk.Button(label=sign, can_focus=False)
            button.connect("clicked", lambda _, sign=sign: self._prompt.press(sign))
            if sign == ERASE:
                button.get_accessible().set_name("Erase")
            elif sign == ENTER:
                styled(button, "suggested-action")
            keypad.attach(button, place % 3, place // 3, 1, 1)
        return keypad


class X11Focus:
    """GDK asks the window manager for the focus, which does not know these windows."""

    def __init__(self) -> None:
        self._xlib = ctypes.CDLL("libX11.so.6")
        self._xlib.XOpenDisplay.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(self._xlib.XOpenDisplay(None))
        self._taken_from = self._holder()
        self._taken_by: int | None = None

    def take(self, window: int) -> None:
        self._taken_by = window
        if self._holder() != window:
            self._give(window)

    def give_back(self) -> None:
        if self._holder() == self._taken_by:
            self._give(self._taken_from)

    def _holder(self) -> int:
        window, reverts_to = ctypes.c_ulong(), ctypes.c_int()
        self._xlib.XGetInputFocus(self._display, ctypes.byref(window), ctypes.byref(reverts_to))
        return window.value

    def _give(self, window: int) -> None:
        revert_to_pointer_root, now = 1, ctypes.c_ulong(0)
        self._xlib.XSetInputFocus(
            self._display, ctypes.c_ulong(window), revert_to_pointer_root, now
        )
        self._xlib.XSync(self._display, False)


class Prompt:
    def __init__(self, display: Any) -> None:
        self._display, self._seat = display, display.get_default_seat()
        self.typed = Gtk.EntryBuffer(max_length=LONGEST_ENTRY)
        self._windows: dict[Any, tuple[Any, Card]] = {}
        self._focus = X11Focus() if IS_X11 else None
        self._form: Form = {}
        self._grabbed_by = None
        self._unread = ""
        self._is_asking, self._is_ready = True, False
        self._had_keys_at = time.monotonic()
        # Counted in looks, since on a busy machine the clock runs on while this process does not.
        self._silent_looks = 0

    def run(self) -> None:
        GLib.io_add_watch(
            sys.stdin.fileno(), GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, self._hear
        )
        Gtk.main()
        if self._focus is not None:
            self._focus.give_back()

    def press(self, sign: str) -> None:
        say("key")
        length = self.typed.get_length()
        if sign == ENTER:
            self._enter()
        elif sign == ERASE:
            self.typed.delete_text(max(0, length - 1), 1)
        else:
            self.typed.insert_text(length, sign, 1)
        for _, card in self._windows.values():
            card.field.set_position(-1)

    def _enter(self) -> None:
        if text := self.typed.get_text():
            self.typed.set_text("", 0)
            say("entry", text)

    def _hear(self, fd: int, _: object) -> bool:
        if not (more := os.read(fd, 1 << 16).decode()):
            Gtk.main_quit()
        self._silent_looks = 0
        *lines, self._unread = (self._unread + more).split("\n")
        for form in map(json.loads, lines):
            if form is None:
                self._let_go()
            else:
                self._show(form)
        return bool(more)

    def _show(self, form: Form) -> None:
        is_first, self._form = not self._form, form
        if is_first:
            for change in ("monitor-added", "monitor-removed"):
                self._display.connect(change, lambda *_: self._cover_monitors())
            self._cover_monitors()
            self._had_keys_at = time.monotonic()
            self._look()
            GLib.timeout_add(LOOKS_EVERY_MS, self._look)
        for _, card in self._windows.values():
            card.show(form)

    def _let_go(self) -> None:
        """It keeps the focus, so that a password that is typed early goes to no hidden window."""
        self._is_asking = False
        self.typed.set_text("", 0)
        for _, card in self._windows.values():
            card.widget.hide()
        self._seat.ungrab()
        self._display.sync()
        say("released")

    def _cover_monitors(self) -> None:
        each = map(self._display.get_monitor, range(self._display.get_n_monitors()))
        monitors = [None] if IS_X11 else list(each)
        for gone in self._windows.keys() - monitors:
            self._windows.pop(gone)[0].destroy()
        for monitor in monitors:
            if monitor not in self._windows:
                self._windows[monitor] = self._cover(monitor)

    def _cover(self, monitor: Any) -> tuple[Any, Card]:
        kind = Gtk.WindowType.POPUP if IS_X11 else Gtk.WindowType.TOPLEVEL
        window = styled(Gtk.Window(type=kind, title=self._form["title"]), "prompt")
        window.get_accessible().set_role(Atk.Role.DIALOG)
        card = Card(self, self._form)
        card.show(self._form)
        card.widget.set_visible(self._is_asking)
        scrolled = Gtk.ScrolledWindow(visible=True, can_focus=False)  # For a very small monitor.
        scrolled.add(card.widget)
        window.add(scrolled)
        window.connect("key-press-event", self._key_pressed, card)
        window.connect("notify::has-toplevel-focus", lambda *_: self._note_keys())
        card.field.grab_focus_without_selecting()
        card.field.set_position(-1)
        if IS_X11:
            window.move(0, 0)
            self._span_monitors(window)
        else:
            _make_overlay(window, monitor)
        window.show()
        return window, card

    def _key_pressed(self, _: object, event: Any, card: Card) -> bool:
        """Wherever Tab has led, text goes to the field, so that a sentence presses no button."""
        if not self._is_asking:
            return True
        say("key")
        name = (Gdk.keyval_name(event.keyval) or "").removeprefix("KP_")
        if name in ("Return", "Enter"):
            self._enter()
        elif name == "Escape":
            say("cancel")
        elif not (card.field.is_focus() and name in IDLE_IN_FIELD):
            if name != "Tab" and Gdk.keyval_to_unicode(event.keyval):
                card.field.grab_focus_without_selecting()
            return False
        return True

    def _look(self) -> bool:
        patience = GUARD_HANGS_AFTER if self._is_asking else LOCKED_WITHIN
        self._silent_looks += 1
        if self._silent_looks * LOOKS_EVERY_MS > 1000 * patience:
            Gtk.main_quit()
        elif self._is_asking:
            for window, _ in self._windows.values():
                self._hold_keyboard(window)
            within = KEYS_BACK_WITHIN if self._is_ready else KEYS_WITHIN
            if not self._note_keys() and time.monotonic() - self._had_keys_at > within:
                self._is_asking = False
                say("no keys")
        return True

    def _hold_keyboard(self, window: Any) -> None:
        surface = window.get_window()
        # On Wayland a grab only silences the compositor's own keys. It must wait for the focus,
        # since GDK would report the window as focused from then on.
        if self._grabbed_by is not window and (IS_X11 or window.has_toplevel_focus()):
            status = self._seat.grab(surface, Gdk.SeatCapabilities.KEYBOARD, True, None, None, None)
            self._grabbed_by = window if status == Gdk.GrabStatus.SUCCESS else None
        if self._focus is not None:
            self._focus.take(GdkX11.X11Window.get_xid(surface))
            self._span_monitors(window)
            surface.raise_()

    def _span_monitors(self, window: Any) -> None:
        """The root grows with a new monitor. The form is on the one that has the pointer."""
        whole, content = Gdk.get_default_root_window().get_geometry(), window.get_child()
        _, x, y = self._seat.get_pointer().get_position()
        area = self._display.get_monitor_at_point(x, y).get_geometry()
        window.resize(whole.width, whole.height)
        content.set_margin_start(area.x)
        content.set_margin_top(area.y)
        content.set_margin_end(max(0, whole.width - area.x - area.width))
        content.set_margin_bottom(max(0, whole.height - area.y - area.height))

    def _note_keys(self) -> bool:
        """Return whether no key can reach an application. A tablet may have no keyboard at all."""
        if IS_X11:
            has_keys = self._display.device_is_grabbed(self._seat.get_keyboard())
        else:
            has_keys = not self._seat.get_capabilities() & Gdk.SeatCapabilities.KEYBOARD
            has_keys |= any(window.has_toplevel_focus() for window, _ in self._windows.values())
        if has_keys and self._is_asking:
            self._had_keys_at = time.monotonic()
            if not self._is_ready:
                self._is_ready = True
                say("ready")
        return bool(has_keys)


def _make_overlay(window: Any, monitor: Any) -> None:
    shell, edge = GtkLayerShell, GtkLayerShell.Edge
    shell.init_for_window(window)
    shell.set_namespace(window, PROGRAM)
    shell.set_monitor(window, monitor)
    shell.set_layer(window, shell.Layer.OVERLAY)  # No other lies above a full-screen window.
    shell.set_keyboard_mode(window, shell.KeyboardMode.EXCLUSIVE)
    shell.set_exclusive_zone(window, -1)  # Over panels too.
    for side in (edge.TOP, edge.BOTTOM, edge.LEFT, edge.RIGHT):
        shell.set_anchor(window, side, True)


def _take_on_style(screen: Any) -> None:
    style = Gtk.CssProvider()
    style.load_from_path(str(Path(__file__).with_suffix(".css")))
    Gtk.StyleContext.add_provider_for_screen(screen, style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
    # GTK 3 follows a dark theme, but not the desktops' newer setting.
    schemas = Gio.SettingsSchemaSource.get_default()
    schema = schemas and schemas.lookup("org.gnome.desktop.interface", True)
    has_setting = schema and schema.has_key("color-scheme")
    if has_setting and Gio.Settings.new(schema.get_id())["color-scheme"] == "prefer-dark":
        Gtk.Settings.get_default().props.gtk_application_prefer_dark_theme = True


def main() -> None:
    # GLib would print an error and go on, with a prompt that may not work.
    sys.excepthook = lambda *_: os._exit(1)
    if (display := Gdk.Display.get_default()) is None:
        say("unable", "GTK cannot open the display")
    elif not (IS_X11 or GtkLayerShell.is_supported()):
        say("unable", "this compositor has no layer shell")
    else:
        _take_on_style(display.get_default_screen())
        say("able")
        Prompt(display).run()


if __name__ == "__main__":
    main()
