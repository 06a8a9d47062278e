"""The toolkit that generators get their operands from."""
