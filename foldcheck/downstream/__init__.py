"""Other people's dialects: ops learned from examples or from xDSL, and meanings on loan."""
