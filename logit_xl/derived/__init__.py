"""Helper columns: predictors that were made by hand from other predictors, and sets of dummies.

`rules`, `arithmetic` and `steps` say how a column can be made. Each `find_` module looks for some of those
rules, `search` runs them all, and `helpers` is the record of what was found.
"""
