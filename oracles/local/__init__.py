"""Proves only what changed, at a cost that follows the size of the change.

`alignment` pairs the ops that both sides share, in order. What lies between two shared ops is a
gap. Where a shared op has operands that are not plainly each other's twins, the two must agree.
`fragments` makes a pair of small functions of the gaps that have values in common, with an op that
may do anything in the place of all other code. `bodies` has the kernel judge each such pair.

This is sound because refinement is transitive and every context keeps it. Take the input, and
replace its gaps by the output's, one fragment at a time. Each step leaves all else the same, and
that rest is one of the behaviours that the fragment was proved for. After the last step, the
program is the output. Five things are needed of the context:

- An op around a gap only runs its regions. `regions` lists those of which that is known.
- An op sees others only through values and memory. `Op.is_local` says which see more.
- No op is worse off with a value than with poison. Of all that may reach one that could be,
  `semantics.monotony` has a fragment keep its poison.
- Other threads may run beside a gap. So the output may make only accesses that the input makes.
- A shared op that names a symbol means the same on both sides. `symbols` asks that it be the
  same, or a callee that `proof` proves in turn. Functions that call each other may
  assume each other's proofs: the two sides make those calls in step, so a difference would show in
  some call of finite depth, and the first one to show contradicts the proof of its function.

Any alignment is sound, and a poor one only loses a proof. A fragment that is not proved says
nothing of the pair, since it has met values and memory that the real code may never give it.
"""
