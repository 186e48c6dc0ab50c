"""What a user asks, alone or in sets, and what comes back."""
