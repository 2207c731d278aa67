"""Field arithmetic as IR: the kernels of each family of fields, and their register layouts."""
