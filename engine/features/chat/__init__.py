"""The template that describes a message's candidate parents."""
