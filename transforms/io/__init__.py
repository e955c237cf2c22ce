"""Files in and out. The readers and exports need no Beam."""
