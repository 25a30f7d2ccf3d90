"""Goals: what a session works toward, within a budget."""
