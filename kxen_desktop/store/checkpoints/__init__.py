"""Earlier states of a workspace's files, rewinding to them, and worktrees. All by git."""
