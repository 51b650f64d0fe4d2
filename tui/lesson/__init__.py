"""A lesson on the screen: its box under the panes, and the typing of an answer there."""
