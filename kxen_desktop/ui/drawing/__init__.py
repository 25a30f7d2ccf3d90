"""This package draws maths and Mermaid diagrams, without a browser engine."""
