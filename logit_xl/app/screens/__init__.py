"""What each of the page's screens shows, as blocks."""
