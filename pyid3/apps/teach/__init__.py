"""Teaching material: traces, lessons, exercises, demos, and Pascal beside Prolog."""
