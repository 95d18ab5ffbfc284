"""Averages, contrasts, tests and scores, as records that carry their own uncertainty. No English."""
