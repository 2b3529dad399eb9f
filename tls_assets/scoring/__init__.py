"""The stages that score a timeline: alignments, traces and metrics."""
