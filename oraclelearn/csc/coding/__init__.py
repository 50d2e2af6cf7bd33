"""The code of Theorem 2.1, which corrects many errors and hides the message from a few bits."""
