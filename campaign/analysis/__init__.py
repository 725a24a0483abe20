"""Agreement, significance and reusability, as pure functions of arrays."""
