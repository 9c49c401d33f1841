# The default, and the base of every other profile.

policy:
  # false: judge and learn, but never prompt or lock.
  respond: true
  # Confidence is 0.98 as you work, and about 0.5 once you have left. Below this, ask for the PIN.
  challenge_below: 0.3
  # Below this, lock, once it has asked.
  lock_below: 0.02
  # After three alarms in half an hour that were yours, accept that typing for an hour.
  back_off: true
  # Ask for the PIN if keys arrive faster than fingers can press them.
  challenge_injection: true
  # On a phone, ask after a hard pull from calm use that running follows.
  challenge_snatch: true
  # Devices whose short bursts are ignored, such as a YubiKey. * matches anything.
  exempt_devices: []
  # While one of these has the focus, keys and pointer are neither judged nor learnt.
  # System mode ignores it.
  exempt_apps: []
  # A pause lowers the confidence, and one of this length does so in full.
  absence: 3m
  # After a pause, whoever is there must soon be recognised, or give the PIN.
  # false: a pause counts for little, and only evidence of a stranger raises an alarm.
  prove_on_return: true
  # A phone or a watch whose leaving calls for that proof. `guardctl companion` lists them.
  companions: []
  # true: lock when one leaves, if nobody is at the controls.
  lock_when_companion_leaves: false
  # A USB device or the power cord: pulling one locks. `guardctl tether` lists them.
  tethers: []
  # Stricter thresholds for a situation, such as:
  #   - {unfamiliar_place: true, challenge_below: 0.6}
  #   - {apps: [KeePassXC], challenge_below: 0.7, lock_below: 0.1}
  # Your own are added to these.
  rules:
    # Once there is a PIN, a password manager is for the verified owner alone.
    - name: password managers
      apps: ["*keepass*", "*bitwarden*", "1password", "*enpass*", "*proton*pass*",
             "org.gnome.World.Secrets", "*seahorse*", "*kwalletmanager*", "*qtpass*"]
      pin_set: true
      require_proof: true
  # The names of inherited rules to leave out.
  drop_rules: []

response:
  # An argument list, tried first. Then come logind, the desktop's lock screen and a known locker.
  lock_command:
  # An argument list. Empty: the guard's own prompt, or without GTK the first pinentry that works.
  pinentry:
  # false: a fingerprint does not answer the prompt, only the PIN.
  fingerprint: true
  # A prompt that is not passed in this time locks. A pinentry on Wayland has at most 10s.
  pin_deadline: 20s
  # An argument list, run at every alarm with GUARD_ACTION and GUARD_REASON set.
  alarm_command:
  # The same, run when an alarm ends or you say whose it was, with GUARD_OUTCOME set too.
  outcome_command:

collectors:
  # GeoClue sends the networks in view to an online service.
  geoclue: false

history:
  # How long scores and alarms are kept for `history`, `explain`, `tune` and `report`.
  keep: 30d

# The rule that combines the groups.
fuser: modified_mp

# A group's weight multiplies its evidence. The built-in members beat every general one.
groups:
  typing: {enabled: true, weight: 1, members: [built_in], combiner: modified_mp}
  pointer: {enabled: true, weight: 1, members: [built_in], combiner: modified_mp}
  touch: {enabled: true, weight: 1}
  gait: {enabled: true, weight: 1}
  apps: {enabled: true, weight: 1}
  mobility: {enabled: true, weight: 1}
