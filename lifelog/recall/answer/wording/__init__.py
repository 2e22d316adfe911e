"""Has the language model word an answer."""
