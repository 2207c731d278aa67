"""The intermediate representation that kernels and programs share."""
