"""This package deletes sessions and brings them back."""
