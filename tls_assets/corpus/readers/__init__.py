"""A user's own articles: tables, JSON, feeds, databases' exports and folders of documents."""
