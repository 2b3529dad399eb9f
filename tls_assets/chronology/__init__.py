"""A chronology: the stored document of what a person has decided about a story's timeline."""
