"""What a run knows: values, conditions, states and their joins. No syntax, no machine."""
