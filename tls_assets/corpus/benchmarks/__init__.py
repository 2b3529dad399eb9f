"""Reads the folder layouts of the research benchmarks, and builds a dataset like ENTITIES."""
