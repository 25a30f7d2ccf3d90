"""This package shows the hosted agents: in Settings, and in the Composer."""
