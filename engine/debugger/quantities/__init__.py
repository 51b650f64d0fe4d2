"""Named values that can be printed, compared in a condition or quoted in a narration."""
