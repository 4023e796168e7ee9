"""Word lattices, their posteriors, and confusion networks."""
