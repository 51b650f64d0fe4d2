"""What a run or a model gives to other programs: tables, arrays and corrected data."""
