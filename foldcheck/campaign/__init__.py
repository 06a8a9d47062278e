"""The loop that every command runs: batches, workers, shrinking and causes."""
