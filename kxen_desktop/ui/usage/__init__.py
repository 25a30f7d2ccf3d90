"""The Usage page: totals, budgets, the daily chart and rankings."""
