"""One sandbox, driven from outside: by a person at a prompt, by an agent, or from Python."""
