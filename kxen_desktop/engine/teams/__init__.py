"""This package runs teammates."""
