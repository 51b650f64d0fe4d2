"""Tables, how their cells are read, and what is to be predicted from them."""
