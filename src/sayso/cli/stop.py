"""`sayso stop`."""

from argparse import Namespace

from sayso.bridge.client import connect


def main(options: Namespace) -> int:
    with connect(options.robot) as robot:
        (robot.emergency_stop if options.emergency else robot.reset if options.reset else robot.stop)()
        print("Stopped, until `sayso stop --reset`." if robot.latched else "At rest, and ready.")
    return 0
