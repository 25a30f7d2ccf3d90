"""This package runs other agents in a session, through the Agent Client Protocol."""
