// The guard's icon and menu in the panel. The guard words them, and decides what a choice does.

// While this name is owned, the guard offers no tray icon.
const INDICATOR_NAME = 'org.substitution_guard.GnomeIndicator';
const GUARD_NAME = 'org.substitution_guard.Guard';
const GUARD_PATH = '/org/substitution_guard/Indicator';
const GUARD_INTERFACE = 'org.substitution_guard.Indicator';
const TITLE = 'Substitution Guard';
const NOT_RUNNING = ['off', 'The guard is not running', 'For the fix: guardctl doctor', {}];

class Indicator {
    constructor(folder) {
        this._folder = folder;
        this._button = new PanelMenu.Button(0.5, TITLE);
        this._icon = new St.Icon({style_class: 'system-status-icon'});
        this._button.add_child(this._icon);
        this._show(...NOT_RUNNING);
        Main.panel.addToStatusArea('substitution-guard', this._button);

        const bus = Gio.DBus.session;
        this._cancellable = new Gio.Cancellable();
        this._changes = bus.signal_subscribe(
            GUARD_NAME, GUARD_INTERFACE, 'Changed', GUARD_PATH, null, Gio.DBusSignalFlags.NONE,
            () => this._refresh());
        this._watch = Gio.bus_watch_name_on_connection(
            bus, GUARD_NAME, Gio.BusNameWatcherFlags.NONE,
            () => this._refresh(), () => this._show(...NOT_RUNNING));
        this._name = Gio.bus_own_name_on_connection(
            bus, INDICATOR_NAME, Gio.BusNameOwnerFlags.NONE, null, null);
    }

    destroy() {
        this._cancellable.cancel();
        Gio.bus_unown_name(this._name);
        Gio.bus_unwatch_name(this._watch);
        Gio.DBus.session.signal_unsubscribe(this._changes);
        this._button.destroy();
    }

    _refresh() {
        this._call('GetView', null, (bus, result) => {
            let view = NOT_RUNNING;
            try {
                view = bus.call_finish(result).deep_unpack();
            } catch (error) {
                if (this._cancellable.is_cancelled())
                    return;
            }
            this._show(...view);
        });
    }

    _show(icon, heading, detail, labels) {
        this._icon.gicon = Gio.icon_new_for_string(`${this._folder}/icons/${icon}.svg`);
        this._button.accessible_name = `${TITLE}: ${heading}`;
        const {menu} = this._button;
        menu.removeAll();
        menu.addMenuItem(new PopupMenu.PopupSeparatorMenuItem(TITLE));
        for (const line of [heading, detail])
            menu.addMenuItem(new PopupMenu.PopupMenuItem(line, {reactive: false}));
        menu.addMenuItem(new PopupMenu.PopupSeparatorMenuItem());
        for (const [choice, label] of Object.entries(labels))
            menu.addAction(label, () => this._call('Choose', new GLib.Variant('(s)', [choice])));
    }

    _call(method, parameters, onReply = null) {
        Gio.DBus.session.call(
            GUARD_NAME, GUARD_PATH, GUARD_INTERFACE, method, parameters, null,
            Gio.DBusCallFlags.NO_AUTO_START, -1, this._cancellable, onReply);
    }
}
