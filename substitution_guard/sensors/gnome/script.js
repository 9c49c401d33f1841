const {Gio, GLib, St} = imports.gi;
const {main: Main, panelMenu: PanelMenu, popupMenu: PopupMenu} = imports.ui;

function init(extension) {
    return new GuardExtension(extension);
}
