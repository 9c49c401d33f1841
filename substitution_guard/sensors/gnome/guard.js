// Substitution Guard's extension for GNOME Shell.
//
// `guardctl setup` writes extension.js as this file, focus.js, prompt.js and indicator.js,
// followed by script.js (GNOME 40 to 44) or by module.js (45 and later), which bring in the
// libraries and hand this class to the shell.

class GuardExtension {
    constructor({path}) {
        this._folder = path;
    }

    enable() {
        this._parts = [new PromptService(), new FocusSensor()];
        try {
            this._parts.push(new Indicator(this._folder));
        } catch (error) {
            // The panel's classes may change with a new shell, and the rules need the focus.
            logError(error, 'Substitution Guard has no icon');
        }
    }

    disable() {
        for (const part of this._parts.splice(0))
            part.destroy();
    }
}
