"""Recordings, utterances, answers and orthography, and the project that stores them."""
