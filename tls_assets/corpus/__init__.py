"""Reads articles and timelines, and makes topics and tasks of them."""
