"""Templates: families of named features made from the columns of a table."""
