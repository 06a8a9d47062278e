"""A finding: its trial, its features, its cause and the saved format."""
