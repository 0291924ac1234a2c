policy("bench", {tool("Bash"): {"git": {"reset": {"--hard": deny()}}}})
