"""What a name, a type or a call means in C++."""
