# The plugin would make each finding a test that fails for as long as its project has the bug.
collect_ignore_glob = ["*.mlir"]
