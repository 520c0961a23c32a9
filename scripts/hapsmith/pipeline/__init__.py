"""From a config to jobs: the plan, the steps, and the journal of what has been made."""
