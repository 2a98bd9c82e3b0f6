"""The worked examples with their questions, arithmetic, figure and interpretation.

An example has one function of the same name in each of `examples` (its data), `new_numbers`,
`workings` (its text) and `figures`, and a line in `example.EXAMPLES`.
"""

from .example import worked_example

__all__ = ["worked_example"]
