// Tells the session bus which application has the focus: the id alone, never a title.

const FOCUS_NAME = 'org.substitution_guard.GnomeFocus';
const FOCUS_PATH = '/org/substitution_guard/Focus';
const FOCUS_INTERFACE = `<node><interface name="org.substitution_guard.Focus">
  <method name="GetApp"><arg type="s" direction="out"/></method>
  <signal name="Focused"><arg type="s"/></signal>
</interface></node>`;

class FocusSensor {
    constructor() {
        this._object = Gio.DBusExportedObject.wrapJSObject(FOCUS_INTERFACE, this);
        this._object.export(Gio.DBus.session, FOCUS_PATH);
        this._name = Gio.bus_own_name_on_connection(
            Gio.DBus.session, FOCUS_NAME, Gio.BusNameOwnerFlags.NONE, null, null);
        this._follow(global.display.focus_window);
        this._handler = global.display.connect('notify::focus-window', () => {
            this._follow(global.display.focus_window);
            this._tell();
        });
    }

    destroy() {
        this._follow(null);
        global.display.disconnect(this._handler);
        Gio.bus_unown_name(this._name);
        this._object.unexport();
    }

    // Empty while no window has the focus.
    GetApp() {
        const focused = global.display.focus_window;
        return focused ? focused.get_wm_class() || 'unknown' : '';
    }

    // A window may set its id, or change it, after it is shown.
    _follow(window) {
        this._window?.disconnect(this._renamed);
        this._window = window;
        this._renamed = window?.connect('notify::wm-class', () => this._tell());
    }

    _tell() {
        this._object.emit_signal('Focused', new GLib.Variant('(s)', [this.GetApp()]));
    }
}
