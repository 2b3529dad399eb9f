"""The embedded engines, which run a model on this machine."""
