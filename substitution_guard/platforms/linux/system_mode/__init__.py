"""The sandboxed service, and its agent in the owner's session."""
