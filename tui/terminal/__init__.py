"""What is sent to the terminal: the driver and the palettes."""
