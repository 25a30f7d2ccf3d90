"""This package gives knowledge to the model, and gets more of it from sessions."""
