"""The orthography page, the palette and the font."""
