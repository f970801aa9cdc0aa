"""Rules that prove a kernel universal. `sight.py` says what they establish, and `closure.py` applies them."""
