"""Why a model gave one prediction: its features' parts, and those of a table's columns."""
