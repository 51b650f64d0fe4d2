"""Lines of styled text, charts and pictures, from which panes and screens are made."""
