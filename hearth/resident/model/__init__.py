"""Working with the language model: its prompt, tools, fallbacks and budget, and one run of a task."""
