format: 1
kind: aws/autoscaling-group
noun: Auto Scaling group
api:
  cloud: aws
  service: autoscaling
  service_id: Auto Scaling
  protocol: query
  version: "2011-01-01"
permissions:
  read: [autoscaling:DescribeAutoScalingGroups]
  write: [autoscaling:UpdateAutoScalingGroup]

id: "{{ state.id }}"
name: "{{ live.AutoScalingGroupName }}"

read:
  action: DescribeAutoScalingGroups
  body:
    AutoScalingGroupNames.member.1: "{{ id }}"
    IncludeInstances: false
gone: it.DescribeAutoScalingGroupsResult.AutoScalingGroups == ""

list:
  action: DescribeAutoScalingGroups
  body:
    MaxRecords: 100
    IncludeInstances: false
  items: DescribeAutoScalingGroupsResult.AutoScalingGroups
  id: "{{ it.AutoScalingGroupName }}"

# A read gives a list of one.
document: >-
  {{ it if it | at('AutoScalingGroupName') is not none
  else it.DescribeAutoScalingGroupsResult.AutoScalingGroups | first }}

witness: [name, region]
# The ARN holds a UUID, so it tells a group from an earlier one of the same name.
identity:
  arn: AutoScalingGroupARN

# Not `DesiredCapacity`, which scaling changes at any time.
guard: [MinSize, MaxSize, LaunchConfigurationName, LaunchTemplate, MixedInstancesPolicy, HealthCheckType]

rules:
  # Only a group that is being deleted has a status.
  - when: live | at("Status") not in [none, ""]
    then: blocked
    reason: The group is being deleted.

# Settings that a call leaves out keep their values.
write:
  - action: UpdateAutoScalingGroup
    covers: [DefaultCooldown]
    body:
      AutoScalingGroupName: "{{ id }}"
      DefaultCooldown: "{{ after.DefaultCooldown }}"
