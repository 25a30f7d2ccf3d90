"""`kxen-agent acp` serves the built-in agent to an editor, over the Agent Client Protocol."""
