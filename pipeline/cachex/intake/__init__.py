"""From what a class hands in to a line-up of agents: archives, the search for a `Player`, rosters and names."""
