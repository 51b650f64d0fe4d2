"""Which files may be read and replaced, and how users' text is kept inert."""
