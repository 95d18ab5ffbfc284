"""The point-and-click page. `session.py` answers its messages, and `server.py` carries them."""
