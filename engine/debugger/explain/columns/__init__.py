"""What a table's columns do for the model as a whole: importance and partial dependence."""
