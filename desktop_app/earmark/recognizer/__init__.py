"""Encoders, the CTC head, the decoder and the model file."""

import os

# Before torch loads. Its threads would otherwise spin while they wait for one that another program has
# pushed off its core, which makes a busy laptop several times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
