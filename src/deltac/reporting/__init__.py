"""Tables, figures and the report. They read summaries, and compute no replicate."""
