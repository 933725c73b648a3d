"""A run in the official evaluator's folders and keys, so that scripts written for those can read it."""
