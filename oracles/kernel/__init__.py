"""The only code that says `proved` or `unchanged`. Nothing is proved unless all is accounted for.

`refines` and `memory` state when one behaviour fails to refine another. `audit` finds what no
meaning has read. `verdict` asks the solver, and weighs its answer against the approximations.
"""
