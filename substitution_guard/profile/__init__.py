"""The settings: their models, the YAML files that hold them, and the schema."""
