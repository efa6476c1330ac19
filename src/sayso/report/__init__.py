"""What a run leaves behind: its event log and its page."""
