"""One-class models. They know nothing of keyboards, pointers or places."""
