# Stops a stranger sooner, and asks for the PIN more often.
extends: balanced

policy:
  challenge_below: 0.6
  lock_below: 0.1
  back_off: false
  rules:
    # Away from your usual places, a machine is more easily snatched.
    - name: away from home
      unfamiliar_place: true
      challenge_below: 0.75
    # A few keys in a password manager can do a lot of harm.
    - name: wary in password managers
      apps: ["*keepass*", "*bitwarden*", "1password"]
      challenge_below: 0.8

response:
  pin_deadline: 15s
