"""From a config to stored replicates and their summary: what the workflow runs."""
