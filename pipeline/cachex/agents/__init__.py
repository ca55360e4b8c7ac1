"""The built-in agents, and how a command line names any agent. The engine has a folder of its own."""
