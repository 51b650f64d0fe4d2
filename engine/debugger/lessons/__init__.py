"""Scripts, and the guided tour that plays one."""
