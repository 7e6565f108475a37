"""The second stage: the concepts that units mention, and the paths between them."""
