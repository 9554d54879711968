"""Looking ahead in compiled code: playouts of sampled deals, and exact search of open endgames."""
