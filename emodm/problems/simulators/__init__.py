"""Problems on real simulators. Most need the `simulators` extra."""
