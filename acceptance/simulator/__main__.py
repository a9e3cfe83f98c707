"""Runs the simulator until Ctrl-C, and prints the variables that point Terraform at it."""

import argparse
import contextlib
import shlex
import threading

from simulator import Simulator
from simulator.clouds import CLOUDS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m simulator", description=__doc__)
    parser.add_argument("--lag", type=float, default=0, help="seconds until the last replica")
    parser.add_argument("--latency", type=float, default=0, help="seconds for each request")
    parser.add_argument("--replicas", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cloud", choices=CLOUDS, help="answer to this cloud's host names")
    options = parser.parse_args()
    with Simulator(options.cloud, options.seed, options.replicas) as simulator:
        simulator.lag, simulator.latency = options.lag, options.latency
        variables = simulator.network_environment() | simulator.login_environment()
        for name, value in variables.items():
            print(f"export {name}={shlex.quote(value)}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
