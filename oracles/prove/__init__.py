"""Shows that no assignment makes a formula true: SMT text, solvers and lemmas."""
