"""Lists the sparse reduction polynomials of a degree, prices them and ranks them."""
