// Substitution Guard's sensor for KWin, which the guard loads while it runs. It tells the guard
// which application has the focus: the id alone, never a title.

// What Plasma 5 calls a client, Plasma 6 calls a window.
const [activated, removed, active] = workspace.windowActivated
    ? [workspace.windowActivated, workspace.windowRemoved, 'activeWindow']
    : [workspace.clientActivated, workspace.clientRemoved, 'activeClient'];
let followed = null;

function tell() {
    // Empty while no window has the focus.
    const app = followed ? String(followed.resourceClass) || 'unknown' : '';
    callDBus('org.substitution_guard.KWinFocus', '/org/substitution_guard/Focus',
        'org.substitution_guard.Focus', 'Focused', app);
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

activated.connect(follow);
removed.connect(window => {
    if (window === followed)
        follow(null);
});
follow(workspace[active]);
