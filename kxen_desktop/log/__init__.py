"""This package keeps the log. Modules write to it with `logging.getLogger(__name__)`."""
