"""A described workbook as a Word document. Only `write` and what it draws with need python-docx."""
