"""Label sets at the desk: their pages, their editor and their dialogs."""
