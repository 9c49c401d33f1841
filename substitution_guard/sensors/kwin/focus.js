// Substitution Guard's sensor for KWin, which the guard loads while it runs. It tells the guard
// which application has the focus: the id alone, never a title. It also raises the guard's prompt.

const CLICK_TO_FOCUS = 0;
// What Plasma 5 calls a client, Plasma 6 calls a window.
const [activated, added, removed, active] = workspace.windowActivated
    ? [workspace.windowActivated, workspace.windowAdded, workspace.windowRemoved, 'activeWindow']
    : [workspace.clientActivated, workspace.clientAdded, workspace.clientRemoved, 'activeClient'];
let followed = null;
let prompt = null;

function call(...rest) {
    callDBus('org.substitution_guard.KWinFocus', '/org/substitution_guard/Focus',
        'org.substitution_guard.Focus', ...rest);
}

function tell() {
    // Empty while no window has the focus.
    call('Focused', followed ? String(followed.resourceClass) || 'unknown' : '');
}

// A program may set its class after it is shown.
function follow(focused) {
    if (followed)
        followed.windowClassChanged.disconnect(tell);
    followed = focused;
    if (followed)
        followed.windowClassChanged.connect(tell);
    tell();
    // Where the focus follows the mouse, a nudge is no attempt to leave the prompt.
    if (prompt && focused && focused !== prompt && options.focusPolicy !== CLICK_TO_FOCUS)
        workspace[active] = prompt;
}

// Focus-stealing prevention would open it underneath, and the PIN would go to another window.
function raiseIfPrompt(window) {
    call('IsPrompt', String(window.resourceClass), isPrompt => {
        if (isPrompt) {
            prompt = window;
            window.keepAbove = true;
            workspace[active] = window;
        }
    });
}

activated.connect(follow);
added.connect(raiseIfPrompt);
removed.connect(window => {
    if (window === prompt)
        prompt = null;
    if (window === followed)
        follow(null);
});
follow(workspace[active]);
