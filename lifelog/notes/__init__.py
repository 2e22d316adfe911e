"""The notes folder: the memory as Markdown pages, for Obsidian and its like."""
