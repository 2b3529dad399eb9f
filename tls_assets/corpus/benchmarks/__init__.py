"""The research benchmarks: their folder layouts, and how a dataset like ENTITIES is built."""
