"""What a run leaves behind: its folder, the manifest and the mail."""
