"""The built-in network's input: counts that say what matters about a position, in one row of small integers.

Suits are sorted (the current one first, then by length), and ranks appear only through their height and the suits that
they link, so positions that differ by a renaming look alike. `blocks` names the row's parts, and `encode` fills them.
"""
