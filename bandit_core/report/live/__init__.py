"""What the Live page draws: chart specs that never change, and the data for each frame.

Policies lie side by side as lanes of one chart: lane i runs from y = i, at its top, to y = i + 1.
"""
