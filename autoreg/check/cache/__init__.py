"""What earlier runs found, and what each piece of it rests on."""
