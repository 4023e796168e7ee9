"""An utterance in time: lanes that share one axis, and the sound that moves its playhead."""
