"""The transformer. Serving needs onnxruntime alone; only `training` imports torch."""
