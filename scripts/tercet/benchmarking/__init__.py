"""The parts of the benchmark tool."""
