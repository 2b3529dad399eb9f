"""Turns a user's files into records: tables, JSON, feeds, databases' exports and folders of documents."""
