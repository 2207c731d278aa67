"""The intermediate representation (IR): operations on words, field elements and points."""
