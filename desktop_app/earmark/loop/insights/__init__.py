"""What the models and the transcripts say about how far there is to go."""
