"""The stages that score a timeline: alignments, verdicts, traces and metrics."""
