"""Braille characters, each of which is a small grid of dots to draw with."""

import numpy as np

BLANK = 0x2800  # the braille character with no dots
ACROSS, DOWN = 2, 4  # dots in one character
BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # what each dot adds to BLANK
