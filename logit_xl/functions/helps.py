"""Help for the arguments that several functions share."""

DATA = "A range with a header row, or a cell that holds LOGIT_MODEL."
MODEL = 'The outcome and predictors, such as "chd ~ age + sex". Leave it out to use every column.'
OPTIONS = 'Text such as "weights=wt; strata=region", or a two-column range of names and values.'
VAR = "A predictor's name, or a range of several names."
VALUE = 'A number, a level, or a change such as "up 10%" or "at least 15". A range gives one result for each.'
SHOW = '"estimate" (the default), "se", "lower" or "upper".'
WHERE = 'Which rows to average over, such as "sex = Female and age >= 65". All rows if left out.'
HOLD_OUT = "Other rows to check the model on, with a header row. The fitted rows if left out."
OUTCOME = 'For an outcome with several levels: "Agree", "at least Agree" or "Bus or Train".'
EACH_OUTCOME = f"{OUTCOME} Each level if left out."
