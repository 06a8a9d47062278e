"""The op definitions that a dialect already has, in TableGen or IRDL.

They say which instances of an op are likely to be valid. The engine's verifier has the last word,
so a constraint that is misread costs tries, and never a verdict.
"""
