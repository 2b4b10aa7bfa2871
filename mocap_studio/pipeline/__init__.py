"""Takes on their way out: export, delivery, recipes and batches."""
