"""The portable edition, compiled from the logit_xl formulas that the other editions hold."""
