"""The compiled game, and the only copy of its rules.

Everything here is a plain function over one `state.GAME` record. Nothing allocates, and nothing checks its
arguments: the adapters do that before they call in. `step.step` is the place to start reading.
"""
