"""Plots. One Matplotlib figure goes to a page as SVG and to a paper as PDF."""
