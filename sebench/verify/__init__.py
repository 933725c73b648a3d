"""Check someone's run against its evidence, its audio and the dataset."""
