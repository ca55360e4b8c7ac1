"""Games that exist only for the tests. Importing this makes the shared commands find their hooks."""

import pipeline

pipeline.__path__.extend(__path__)
