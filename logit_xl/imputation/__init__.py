"""Multiple imputation: from a sample with blank predictors to several completed copies of it."""
