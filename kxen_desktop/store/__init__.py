"""The storage core: one module or package per store, with its records and its protocol."""
