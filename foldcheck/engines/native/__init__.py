"""Running programs as machine code: the tools, their passes, and the text of a `main`."""
