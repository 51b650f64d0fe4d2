"""Why a run came out as it did: by its updates, its training rows and its columns."""
