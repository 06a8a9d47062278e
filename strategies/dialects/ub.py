"""The ops of the `ub` dialect need no generators."""
