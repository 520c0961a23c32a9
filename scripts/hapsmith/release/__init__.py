"""Every threshold and rule of a release: the filter, the decision, the ledger, the folder."""
