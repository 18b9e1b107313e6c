"""The parts of the SimVascular import."""
