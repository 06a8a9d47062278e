"""What people and scripts read: the terminal, JSON, HTML, JUnit and SARIF."""
