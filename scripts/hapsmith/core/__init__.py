"""What everything else is built on: arrays, packed bits, errors, seeds, files and tables."""
