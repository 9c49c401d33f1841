const {Atk, Clutter, Gio, GLib, Pango, St} = imports.gi;
const {checkBox: CheckBox, main: Main, modalDialog: ModalDialog} = imports.ui;
const {panelMenu: PanelMenu, popupMenu: PopupMenu} = imports.ui;

function init(extension) {
    return new GuardExtension(extension);
}
