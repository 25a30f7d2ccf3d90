"""The Settings page, one module for each tab. A change is saved as it is made."""
