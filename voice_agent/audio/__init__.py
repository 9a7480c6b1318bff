"""Sound at rest, in streams, and at the sound device."""
