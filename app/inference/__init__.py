"""The Open Inference Protocol, version 2, as KServe, Triton and MLServer clients speak it."""
