"""The first stage: units, their kinds, and who supports or attacks whom."""
