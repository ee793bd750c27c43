format: 1
test: stops the draining
playbook: aws-target-group-drain-zero
config: { deregistration_delay: 0 }
state: { id: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/49861fdd" }
response:
  DescribeTargetGroupAttributesResult:
    Attributes:
      - { Key: stickiness.enabled, Value: "false" }
      - { Key: deregistration_delay.timeout_seconds, Value: "300" }
expect:
  status: repair
  risks: [traffic]
  changes:
    - path: 'Attributes[Key="deregistration_delay.timeout_seconds"].Value'
      live: "300"
      wanted: "0"
writes:
  - action: ModifyTargetGroupAttributes
    body:
      TargetGroupArn: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/49861fdd"
      Attributes.member.1.Key: deregistration_delay.timeout_seconds
      Attributes.member.1.Value: "0"
    then:
      DescribeTargetGroupAttributesResult:
        Attributes:
          - { Key: stickiness.enabled, Value: "false" }
          - { Key: deregistration_delay.timeout_seconds, Value: "0" }
---
format: 1
test: leaves a group that does not drain alone
playbook: aws-target-group-drain-zero
resource: aws_alb_target_group
config: { deregistration_delay: "0" }
state: { id: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/49861fdd" }
response:
  DescribeTargetGroupAttributesResult:
    Attributes:
      - { Key: stickiness.enabled, Value: "false" }
      - { Key: deregistration_delay.timeout_seconds, Value: "0" }
expect: { status: in_sync }
---
format: 1
test: leaves any other time to the provider
playbook: aws-target-group-drain-zero
config: { deregistration_delay: 5 }
state: { id: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/49861fdd" }
response:
  DescribeTargetGroupAttributesResult:
    Attributes:
      - { Key: stickiness.enabled, Value: "false" }
      - { Key: deregistration_delay.timeout_seconds, Value: "300" }
expect: { status: skipped }
---
format: 1
test: asks nothing when the time is omitted
playbook: aws-target-group-drain-zero
config: { port: 80 }
state: { id: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/49861fdd" }
response:
  DescribeTargetGroupAttributesResult:
    Attributes:
      - { Key: stickiness.enabled, Value: "false" }
      - { Key: deregistration_delay.timeout_seconds, Value: "300" }
expect: { status: skipped }
---
format: 1
test: skips a group whose target is a function
playbook: aws-target-group-drain-zero
config: { deregistration_delay: 0 }
state: { id: "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/49861fdd" }
response:
  DescribeTargetGroupAttributesResult:
    Attributes: [{ Key: lambda.multi_value_headers.enabled, Value: "false" }]
expect: { status: skipped }
