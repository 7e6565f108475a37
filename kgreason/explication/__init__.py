"""The third stage: what each inference leaves unsaid."""
