"""The Python tools of Tercet."""
