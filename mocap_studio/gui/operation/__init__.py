"""The operation panel: a form made from an operation's declaration, and its report."""
