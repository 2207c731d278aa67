"""What a run leaves behind: folders and reports."""
