"""The course systems: how each names the files of a download, and what its grade sheet looks like."""

from outflank.event.courses.blackboard import Blackboard
from outflank.event.courses.brightspace import Brightspace
from outflank.event.courses.canvas import Canvas
from outflank.event.courses.gradescope import Gradescope
from outflank.event.courses.moodle import Moodle
from outflank.event.courses.system import CourseSystem

SYSTEMS: tuple[CourseSystem, ...] = (Moodle(), Blackboard(), Brightspace(), Gradescope(), Canvas())
"""Canvas is last, because its names are the easiest to take for another's."""
