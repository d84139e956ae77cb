"""From noisy samples to the true motion, and from shaky motion to a calm one."""
