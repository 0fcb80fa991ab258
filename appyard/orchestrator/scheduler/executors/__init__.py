"""The machines that apps run on: this one, with its worker processes, and Ray's nodes."""
