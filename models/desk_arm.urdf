<?xml version="1.0"?>
<!-- A desk-top arm of four joints, in SI units. With every angle at zero it points along +x, and
     positive angles of the shoulder, elbow and wrist raise it. -->
<robot name="Desk arm">
  <link name="base"/>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.08"/>
      <mass value="1.5"/>
      <inertia ixx="0.005" ixy="0" ixz="0" iyy="0.005" iyz="0" izz="0.002"/>
    </inertial>
  </link>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.14 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="0.0004" ixy="0" ixz="0" iyy="0.009" iyz="0" izz="0.009"/>
    </inertial>
  </link>
  <link name="forearm">
    <inertial>
      <origin xyz="0.11 0 0"/>
      <mass value="0.8"/>
      <inertia ixx="0.0002" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.004"/>
    </inertial>
  </link>
  <link name="hand">
    <inertial>
      <origin xyz="0.06 0 0"/>
      <mass value="0.4"/>
      <inertia ixx="0.0002" ixy="0" ixz="0" iyy="0.0005" iyz="0" izz="0.0006"/>
    </inertial>
  </link>
  <link name="tool"/>

  <joint name="waist" type="continuous">
    <parent link="base"/>
    <child link="turret"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="0.05"/>
  </joint>
  <joint name="shoulder" type="continuous">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 -1 0"/>
    <dynamics damping="0.05"/>
  </joint>
  <joint name="elbow" type="continuous">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="0 -1 0"/>
    <dynamics damping="0.03"/>
  </joint>
  <joint name="wrist" type="continuous">
    <parent link="forearm"/>
    <child link="hand"/>
    <origin xyz="0.25 0 0"/>
    <axis xyz="0 -1 0"/>
    <dynamics damping="0.01"/>
  </joint>
  <joint name="tool_mount" type="fixed">
    <parent link="hand"/>
    <child link="tool"/>
    <origin xyz="0.12 0 0"/>
  </joint>
</robot>
