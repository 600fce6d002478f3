"""The page's process. Its panels send orders, and draw what comes back."""
