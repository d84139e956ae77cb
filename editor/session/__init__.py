"""What concerns all the windows of a running editor: its start, its faults and its end."""
