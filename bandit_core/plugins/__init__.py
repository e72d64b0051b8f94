"""Users' own policies: loading their files, readying their rules for the compiler, and naming their mistakes."""
