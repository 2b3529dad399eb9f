"""The methods `editorial` and `cascade`: they rank a story's events, and extract or write an entry for each day."""
