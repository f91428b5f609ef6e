"""Formulas: their grammar, the expression graph and its derivatives."""
