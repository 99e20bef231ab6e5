"""What can be pressed, chosen or typed in: its role, its state and its accessible name."""
