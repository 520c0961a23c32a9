"""Tables in, pictures and the page out."""
