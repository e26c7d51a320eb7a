"""Robot arms as URDF text. Each joint is named q1, q2 and so on, in the order of the file."""

import math
import random


def _words(numbers):
    return " ".join(map(repr, numbers))


def _jointed_link(index, parent, kind, xyz, rpy, axis, mass, centre, tilt, inertia):
    names = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
    tensor = " ".join(f'{name}="{value!r}"' for name, value in zip(names, inertia))
    return f"""
  <link name="link{index}">
    <inertial>
      <origin xyz="{_words(centre)}" rpy="{_words(tilt)}"/>
      <mass value="{mass!r}"/>
      <inertia {tensor}/>
    </inertial>
  </link>
  <joint name="q{index}" type="{kind}">
    <parent link="link{parent}"/> <child link="link{index}"/>
    <origin xyz="{_words(xyz)}" rpy="{_words(rpy)}"/>
    <axis xyz="{_words(axis)}"/>
    <limit lower="-10" upper="10" effort="100" velocity="10"/>
  </joint>"""


def _robot(links):
    return f'<robot name="arm">\n  <link name="link0"/>{"".join(links)}\n</robot>\n'


def _vector(source, size):
    return [source.uniform(-size, size) for _ in range(3)]


def _inertia(source):
    return [source.uniform(0.03, 0.05) for _ in range(3)] + _vector(source, 0.004)


def industrial():
    """Six joints laid out as most industrial arms are: at right angles, with offsets along the
    axes. The centres of mass lie off the axes and the inertia tensors are full."""
    source, quarter = random.Random(1), math.pi / 2
    origins = [
        ((0, 0, 0.16), 0), ((0, 0, 0), quarter), ((-0.43, 0, 0), 0),
        ((-0.39, 0, 0.13), 0), ((0, -0.1, 0), quarter), ((0, 0.1, 0), -quarter),
    ]
    return _robot(
        _jointed_link(i + 1, i, "revolute", xyz, (roll, 0, 0), (0, 0, 1), source.uniform(1, 8),
                      _vector(source, 0.1), (0, 0, 0), _inertia(source))
        for i, (xyz, roll) in enumerate(origins)
    )


def skewed(joints, seed=1, kinds=("revolute",), reach_back=1):
    """Every origin, axis and inertial frame is in general position, so no term drops out. A link
    hangs from one of the `reach_back` before it."""
    source = random.Random(seed)
    links = []
    for i in range(joints):
        axis = _vector(source, 1)
        links.append(_jointed_link(
            i + 1, max(0, i - source.randrange(reach_back)), source.choice(kinds),
            _vector(source, 0.3), _vector(source, 3), [x / math.hypot(*axis) for x in axis],
            source.uniform(1, 8), _vector(source, 0.1), _vector(source, 3), _inertia(source),
        ))
    return _robot(links)
