"""Results, on the current grades or as a release froze them.

`views.open_results` checks who is asking and gives a `Results` that holds only what they may see. The leaderboard,
comparisons and reports are functions of that.
"""
