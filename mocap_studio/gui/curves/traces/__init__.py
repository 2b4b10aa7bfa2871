"""What is plotted."""
