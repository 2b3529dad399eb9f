"""News text: its dates, sentences, keywords and language, and how it is cleaned."""
