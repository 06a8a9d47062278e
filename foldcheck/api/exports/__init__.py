"""The forms in which `foldcheck export` hands a finding over."""
