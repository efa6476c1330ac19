"""Errands through the ROS 2 driver: python -m benches.ros_errands SEED FIRST LAST"""

import json
import sys

from benches.ros_robot import through_ros
from sayso.envs.errands import FAMILIES
from sayso.evaluation.episodes import Settings
from sayso.evaluation.homes import run_errand
from sayso.evaluation.suite import schedule

if __name__ == "__main__":
    seed, first, last = map(int, sys.argv[1:])
    for job in schedule(list(FAMILIES), last + 1, seed)[first:]:
        print(json.dumps(vars(run_errand(*job, Settings(link=through_ros)))), flush=True)
