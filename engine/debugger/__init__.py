"""Time travel over a training run: the timeline, breakpoints and commands."""
