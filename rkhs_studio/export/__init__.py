"""Results out: figures, tables, reports and workspaces."""
