# The script must come from the installed click, whose versions differ in what they send it.
guardctl completion fish | source
