"""The questions that a report answers for its user, and what it assumes in doing so."""
