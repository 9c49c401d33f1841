# Stops a stranger sooner, and asks for the PIN more often.
extends: balanced

policy:
  challenge_below: 0.6
  lock_below: 0.1
  back_off: false
  rules:
    # Away from your usual places, a machine is more easily snatched.
    - unfamiliar_place: true
      challenge_below: 0.75
    # A few keys in a password manager can do a lot of harm.
    - apps: ["*keepass*", "*bitwarden*", "1password"]
      challenge_below: 0.8
    # Once there is a PIN, a password manager is for the verified owner alone.
    - apps: ["*keepass*", "*bitwarden*", "1password", "*enpass*", "*proton*pass*",
             "org.gnome.World.Secrets", "*seahorse*", "*kwalletmanager*", "*qtpass*"]
      pin_set: true
      require_proof: true

response:
  pin_deadline: 15s
