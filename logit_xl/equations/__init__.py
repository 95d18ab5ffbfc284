"""A model as the text of a spreadsheet formula."""
