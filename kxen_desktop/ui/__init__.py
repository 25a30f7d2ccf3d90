"""This package is the Qt application. Nothing here touches a store on the GUI thread."""
