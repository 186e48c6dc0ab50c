"""The Prune workspace: one space's component planes, before and after."""
