"""The app's entry in the Start menu of Windows."""
