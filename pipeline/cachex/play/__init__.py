"""Playing games: in the kernel, between two seats, or before an audience as the course's referee does."""
