"""Every network, and its loading."""
