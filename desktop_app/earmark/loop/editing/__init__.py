"""Changes made at the desk besides transcribing: re-cuts, history and undo."""
