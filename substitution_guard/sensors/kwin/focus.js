// Substitution Guard's sensor for KWin, which the guard loads while it runs. It tells the guard
// which application has the focus: the id alone, never a title. It also focuses the guard's prompt.

// What Plasma 5 calls a client, Plasma 6 calls a window.
const [activated, added, removed, active] = workspace.windowActivated
    ? [workspace.windowActivated, workspace.windowAdded, workspace.windowRemoved, 'activeWindow']
    : [workspace.clientActivated, workspace.clientAdded, workspace.clientRemoved, 'activeClient'];
let followed = null;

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
}

// Focus-stealing prevention keeps the keyboard even from an overlay, and each alarm would lock.
function focusIfPrompt(window) {
    call('IsPrompt', String(window.pid), isPrompt => {
        if (isPrompt)
            workspace[active] = window;
    });
}

activated.connect(follow);
added.connect(focusIfPrompt);
removed.connect(window => {
    if (window === followed)
        follow(null);
});
follow(workspace[active]);
