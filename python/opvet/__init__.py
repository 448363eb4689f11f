"""opvet's programs, kit and headers, laid out as `cmake --install` does."""
