"""The parts of the course's `referee` package that agents import, for an agent with no copy beside it.

Agents inherit from these and reach into them, so the names are the course's, private ones included.
"""
