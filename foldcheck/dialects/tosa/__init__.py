"""The `tosa` dialect, by the TOSA specification. docs/tosa.md has the readings."""
