"""Plots: described as plain values, drawn, and saved."""
