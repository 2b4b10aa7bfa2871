"""What text formats share: decoding, and tables of numbers read and written in bulk."""
