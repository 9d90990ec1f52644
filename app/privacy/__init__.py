"""Who owns a text, finding a person, and erasing them."""
