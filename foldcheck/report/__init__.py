"""What people and scripts read: the terminal, JSON, HTML and saved findings."""
