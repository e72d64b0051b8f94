"""Choosing, traffic shares and explaining, written once for each form of policy.

Each form has `choose`, which decides one visitor in every lane, and `weigh`, which gives the shares
that `choose` would. They are templates: `binding` compiles a copy for each policy, with the global
`rules` standing for that policy's rules. `explores` is a global of its own, because
Numba then drops a dead branch before it spends time compiling it.
"""
