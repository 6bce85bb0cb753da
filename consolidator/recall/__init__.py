"""What the agent is told without asking: reminders, and the brief at a session's start."""
