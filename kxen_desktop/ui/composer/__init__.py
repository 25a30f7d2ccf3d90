"""This package is where the user writes: text, attachments, the model and the context meter."""
