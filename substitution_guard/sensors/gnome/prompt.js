// The guard's prompt, as a modal dialog over every monitor. The guard words it and judges the
// PIN. Its overlay.py has what is said on the socket.

const PROMPT_PATH = '/org/substitution_guard/Prompt';
const PROMPT_INTERFACE = `<node><interface name="org.substitution_guard.Prompt">
  <method name="Connect"><arg type="s" direction="in"/></method>
</interface></node>`;
// In seconds. The second leaves time for a lock, while nothing more is said.
const GUARD_HANGS_AFTER = 4, LOCKED_WITHIN = 10;
const LONGEST_ENTRY = 4096;
const ERASE = '⌫', ENTER = 'OK';
const KEYPAD = [...'123456789', ERASE, '0', ENTER];

class PromptService {
    constructor() {
        this._object = Gio.DBusExportedObject.wrapJSObject(PROMPT_INTERFACE, this);
        this._object.export(Gio.DBus.session, PROMPT_PATH);
        this._prompts = new Set();
    }

    destroy() {
        this._object.unexport();
        this._prompts.forEach(prompt => prompt.close());
    }

    Connect(path) {
        const connection = new Gio.SocketClient().connect(Gio.UnixSocketAddress.new(path), null);
        const prompt = new Prompt(connection, () => this._prompts.delete(prompt));
        this._prompts.add(prompt);
    }
}

function stack(orientation, spacing, children, properties = {}) {
    const layout_manager = new Clutter.BoxLayout({orientation, spacing});
    const made = new St.Widget({layout_manager, ...properties});
    children.forEach(child => made.add_child(child));
    return made;
}

class Prompt {
    constructor(connection, onClosed) {
        this._connection = connection;
        this._onClosed = onClosed;
        this._lines = new Gio.DataInputStream({base_stream: connection.input_stream});
        this._cancellable = new Gio.Cancellable();
        this._say('able');
        this._listen(GUARD_HANGS_AFTER);
    }

    close() {
        if (this._cancellable.is_cancelled())
            return;
        this._cancellable.cancel();
        this._stopWaiting();
        this._connection.socket.close();
        this._dialog?.popModal();
        this._dialog?.destroy();
        this._onClosed();
    }

    _say(word, text = '') {
        try {
            const line = `${JSON.stringify([word, text])}\n`;
            this._connection.output_stream.write_all(line, null);
        } catch (error) {
            // The guard has gone, which the next read finds.
        }
    }

    _stopWaiting() {
        if (this._timer)
            GLib.source_remove(this._timer);
        this._timer = null;
    }

    _listen(patience) {
        this._stopWaiting();
        // A second at a time, since on a busy machine the clock runs on while the shell does not.
        this._timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, 1000, () => {
            if (--patience === 0)
                this.close();
            return patience > 0;
        });
        this._lines.read_line_async(GLib.PRIORITY_DEFAULT, this._cancellable, (lines, result) => {
            try {
                const [line] = lines.read_line_finish_utf8(result);
                if (line === null) {
                    this.close();
                    return;
                }
                const form = JSON.parse(line);
                form ? this._show(form) : this._letGo();
                this._listen(form ? GUARD_HANGS_AFTER : LOCKED_WITHIN);
            } catch (error) {
                if (!(error instanceof GLib.Error))
                    logError(error, 'Substitution Guard has no prompt');
                this.close();
            }
        });
    }

    _show(form) {
        if (!this._dialog)
            this._open(form);
        for (const [name, label] of Object.entries(this._texts))
            label.text = form[name];
        this._texts.remark.style = form.is_wrong ? 'font-weight: bold; color: #e5484d;' : null;
        this._choices.forEach((button, key) => (button.checked = key === form.choice));
    }

    // The shell's own lock screen opens over it. On X11 a locker may be another program.
    _letGo() {
        this._dialog?.dialogLayout.hide();
        if (GLib.getenv('XDG_SESSION_TYPE') === 'x11')
            this._dialog?.popModal();
        this._say('released');
    }

    _open(form) {
        const dialog = new ModalDialog.ModalDialog({shellReactive: true, shouldFadeIn: false});
        this._dialog = dialog;
        // It is as large as the stage, which grows with a new monitor.
        dialog.style = 'background-color: #22252b;';
        dialog.accessible_name = form.title;
        dialog.contentLayout.style = 'max-width: 60em;';
        dialog.contentLayout.add_child(this._makeCard(form));
        dialog.addButton({label: form.cancel, action: () => this._say('cancel')});
        dialog.setInitialKeyFocus(this._field);
        dialog.connect('captured-event', (_, event) => this._capture(event));
        this._say(dialog.open() ? 'ready' : 'no keys');
    }

    _makeCard(form) {
        const styles = {
            title: 'font-weight: bold;', heading: 'font-size: 2em; font-weight: bold;',
            why: null, remark: null, finger: null, countdown: 'font-feature-settings: "tnum";',
        };
        const texts = this._texts = {};
        for (const [name, style] of Object.entries(styles)) {
            texts[name] = new St.Label({style, x_expand: true});
            texts[name].clutter_text.set({
                line_wrap: true,
                line_wrap_mode: Pango.WrapMode.WORD_CHAR,
                ellipsize: Pango.EllipsizeMode.NONE,
            });
        }
        texts.remark.accessible_role = Atk.Role.ALERT;
        const caption = new St.Label(
            {text: 'PIN', style: 'font-weight: bold;', y_align: Clutter.ActorAlign.CENTER});
        this._field = new St.PasswordEntry(
            {can_focus: true, x_expand: true, show_peek_icon: false, label_actor: caption});
        this._field.clutter_text.max_length = LONGEST_ENTRY;

        this._choices = new Map(Object.entries(form.choices).map(
            ([key, label]) => [key, this._makeChoice(key, label)]));

        const {HORIZONTAL, VERTICAL} = Clutter.Orientation;
        const left = stack(VERTICAL, 8, [
            texts.title, texts.heading, texts.why, stack(HORIZONTAL, 12, [caption, this._field]),
            texts.remark, texts.finger, ...this._choices.values(), texts.countdown,
        ], {style: 'width: 23em;'});
        return stack(HORIZONTAL, 28, [left, this._makeKeypad()]);
    }

    // The next form marks it, if the guard has taken it.
    _makeChoice(key, label) {
        const button = new CheckBox.CheckBox(label);
        button.set({toggle_mode: false, accessible_role: Atk.Role.RADIO_BUTTON});
        button.connect('clicked', () => this._say('choice', key));
        button.connect('key-focus-in', () => this._isByArrow && this._say('choice', key));
        return button;
    }

    _makeKeypad() {
        const grid = new Clutter.GridLayout({row_spacing: 8, column_spacing: 8});
        const keypad = new St.Widget({layout_manager: grid, y_align: Clutter.ActorAlign.CENTER});
        KEYPAD.forEach((sign, place) => {
            const button = new St.Button({
                label: sign,
                accessible_name: sign === ERASE ? 'Erase' : sign,
                style_class: 'button',
                style: 'width: 2.8em; height: 2.5em; padding: 0; font-size: 1.4em;',
            });
            button.connect('clicked', () => this._press(sign));
            grid.attach(button, place % 3, Math.floor(place / 3), 1, 1);
        });
        return keypad;
    }

    _press(sign) {
        this._say('key');
        const typed = [...this._field.text];
        if (sign === ENTER)
            this._enter();
        else
            this._field.text = (sign === ERASE ? typed.slice(0, -1) : [...typed, sign]).join('');
    }

    _enter() {
        const {text} = this._field;
        this._field.text = '';
        if (text)
            this._say('entry', text);
    }

    // Wherever Tab has led, text goes to the field, so that a sentence presses no button.
    _capture(event) {
        if (event.type() !== Clutter.EventType.KEY_PRESS)
            return Clutter.EVENT_PROPAGATE;
        // Somebody who was scrolling must change no choice.
        const idleInField = ['Up', 'Down', 'Left', 'Right', 'Home'].map(it => Clutter[`KEY_${it}`]);
        const key = event.get_key_symbol(), text = this._field.clutter_text;
        this._isByArrow = [Clutter.KEY_Up, Clutter.KEY_Down].includes(key);
        this._say('key');
        if ([Clutter.KEY_Return, Clutter.KEY_KP_Enter].includes(key)) {
            this._enter();
        } else if (key === Clutter.KEY_Escape) {
            this._say('cancel');
        } else if (!text.has_key_focus() && Clutter.keysym_to_unicode(key) >= 32) {
            text.grab_key_focus();
            text.event(event, false);
        } else if (!(text.has_key_focus() && idleInField.includes(key))) {
            return Clutter.EVENT_PROPAGATE;
        }
        return Clutter.EVENT_STOP;
    }
}
