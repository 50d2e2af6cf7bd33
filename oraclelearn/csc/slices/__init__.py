"""The parts that every class of the paper is made of. Each is defined, and learned, in one place."""
