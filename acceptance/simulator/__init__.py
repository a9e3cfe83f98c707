"""A simulated Azure whose writes reach each replica after a lag. See acceptance/README.md."""

from simulator.messages import Request, Response
from simulator.running import Simulator
from simulator.store import NEVER, FromFirstRequest, Lag, Seeded

__all__ = ["NEVER", "FromFirstRequest", "Lag", "Request", "Response", "Seeded", "Simulator"]
