"""Reading, resampling, finding speech and playback."""
