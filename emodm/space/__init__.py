"""Variables and their codec, bases of smooth shapes, and maps between spaces."""
