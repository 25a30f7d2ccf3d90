"""What has changed in the workspace, and taking it back."""
