"""Work in other processes, and how many threads each may use."""
