"""This package shows findings in the banner above the Composer and in the Recovery Center."""
