"""The workstation's side of the agent: its keys, its program, and following a job on it."""
