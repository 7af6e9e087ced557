"""How the backends of a hardware plugin are built, and which Paddle they are built with."""
