"""Which words a clip says, and when."""
