"""A reader for each kind of file. Each returns records, and leaves their dates and text as it found them."""
