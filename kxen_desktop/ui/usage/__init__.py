"""This package holds the Usage page: totals, budgets, the daily chart and rankings."""
