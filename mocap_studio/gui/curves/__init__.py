"""The curve editor: see `panel.CurvePanel`."""
