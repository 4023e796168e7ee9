"""faster-whisper at its quickest: int8, batched, greedy, no retries, timestamps or language detection."""

import json
import os
import sys

from faster_whisper import BatchedInferencePipeline, WhisperModel

model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=os.cpu_count())
segments, _ = BatchedInferencePipeline(model).transcribe(
    sys.argv[2], language="ln", beam_size=1, temperature=0
)
print(json.dumps([segment.text for segment in segments]))
