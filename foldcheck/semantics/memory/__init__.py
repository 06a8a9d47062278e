"""Memory as blocks of bytes."""
