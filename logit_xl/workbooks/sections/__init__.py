"""The parts of a sheet that the report, the templates and Analyse selection share."""
