"""Templates for numbers, categories, dates and pixels."""
