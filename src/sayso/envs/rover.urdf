<?xml version="1.0"?>
<!-- The base that carries the Panda. The arm's own description is appended when it is loaded. -->
<robot name="rover">
  <material name="shell"><color rgba="0.86 0.88 0.9 1"/></material>
  <material name="trim"><color rgba="0.15 0.35 0.7 1"/></material>
  <link name="floor">
    <inertial><mass value="1"/><inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.1"/></inertial>
  </link>
  <link name="chassis">
    <inertial><mass value="110"/><inertia ixx="3" ixy="0" ixz="0" iyy="3" iyz="0" izz="4"/></inertial>
    <visual><geometry><cylinder radius="0.31" length="0.26"/></geometry><material name="trim"/></visual>
    <collision><geometry><cylinder radius="0.31" length="0.26"/></geometry></collision>
    <visual><origin xyz="0 -0.26 0.68"/><geometry><box size="0.04 0.04 1.1"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 -0.26 0.73"/><geometry><box size="0.06 0.06 1.2"/></geometry></collision>
  </link>
  <joint name="chassis" type="fixed"><parent link="floor"/><child link="chassis"/><origin xyz="0 0 0.16"/></joint>
  <link name="casters">
    <inertial><mass value="1"/><inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.1"/></inertial>
    <collision><origin xyz="0.26 0 0"/><geometry><sphere radius="0.04"/></geometry></collision>
    <collision><origin xyz="-0.26 0 0"/><geometry><sphere radius="0.04"/></geometry></collision>
  </link>
  <joint name="casters" type="fixed"><parent link="floor"/><child link="casters"/><origin xyz="0 0 0.0402"/></joint>
  <link name="left_wheel">
    <inertial><mass value="4"/><inertia ixx="0.02" ixy="0" ixz="0" iyy="0.02" iyz="0" izz="0.02"/></inertial>
    <collision><geometry><sphere radius="0.08"/></geometry></collision>
  </link>
  <joint name="left_wheel" type="continuous">
    <parent link="floor"/><child link="left_wheel"/><origin xyz="0 0.22 0.08"/><axis xyz="0 1 0"/>
  </joint>
  <link name="right_wheel">
    <inertial><mass value="4"/><inertia ixx="0.02" ixy="0" ixz="0" iyy="0.02" iyz="0" izz="0.02"/></inertial>
    <collision><geometry><sphere radius="0.08"/></geometry></collision>
  </link>
  <joint name="right_wheel" type="continuous">
    <parent link="floor"/><child link="right_wheel"/><origin xyz="0 -0.22 0.08"/><axis xyz="0 1 0"/>
  </joint>
  <link name="lift">
    <inertial><mass value="3"/><inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.1"/></inertial>
    <visual><origin xyz="-0.03 0 -0.4"/><geometry><box size="0.18 0.16 0.8"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="lift" type="prismatic">
    <parent link="floor"/><child link="lift"/><axis xyz="0 0 1"/>
    <limit lower="0.3" upper="1.15" effort="2000" velocity="0.3"/>
  </joint>
  <joint name="mount" type="fixed"><parent link="lift"/><child link="panda_link0"/></joint>
</robot>
