"""Results for readers who may not see the rows: nothing here describes a small group or quotes a cell."""
