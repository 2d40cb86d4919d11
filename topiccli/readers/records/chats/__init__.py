"""The exports of chat programs, a message a record."""
