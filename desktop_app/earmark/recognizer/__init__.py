"""Encoders, the CTC head, the decoder and the model file."""
