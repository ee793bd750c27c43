format: 1
test: reads an object that has every guarded and identifying path
playbook: aws-autoscaling-cooldown-zero
config: { default_cooldown: 0 }
state: { id: web }
response:
  DescribeAutoScalingGroupsResult:
    AutoScalingGroups:
      - AutoScalingGroupName: web
        DefaultCooldown: "0"
        MinSize: "1"
        MaxSize: "4"
        HealthCheckType: EC2
        # A real group has one of these three.
        LaunchConfigurationName: web
        LaunchTemplate: { LaunchTemplateId: lt-1 }
        MixedInstancesPolicy: { InstancesDistribution: { OnDemandBaseCapacity: "1" } }
expect: { status: in_sync }
