"""This package asks whether a workspace may bring settings of its own."""
