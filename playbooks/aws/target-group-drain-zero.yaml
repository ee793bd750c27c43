format: 1
id: aws-target-group-drain-zero
title: A target group drains for 300 seconds although the config says 0
about: >-
  The provider took `deregistration_delay = 0` for unset when it created a group, which kept AWS's
  default. A second terraform apply also repairs it.
references:
  - https://github.com/hashicorp/terraform-provider-aws/issues/4035
  - https://github.com/hashicorp/terraform-provider-aws/issues/3152
  - https://github.com/hashicorp/terraform-provider-aws/pull/21187
provider:
  source: hashicorp/aws
  affected: "<3.62.0"
lasts: true
checked:
  date: 2026-12-25
  against: the Elastic Load Balancing v2 model in botocore 1.45.8
  reproduced: 2.30.0

resource: [aws_lb_target_group, aws_alb_target_group]
kind: aws/target-group

fields:
  - config: deregistration_delay
    live: Attributes[Key="deregistration_delay.timeout_seconds"].Value
    # Newer providers hold it as text, and treat "" as unset.
    type: string
    # Groups whose target is a function or a load balancer have no such attribute.
    when: want == "0" and have is not none

rules:
  - then: traffic
    reason: Requests in flight to a target are cut off as soon as it leaves the group.
